//! What tells one scene from another, for results that are kept and compared later.

use std::fmt::{self, Write};

use toml::{Table, Value};

use crate::{Plan, Result};

/// FNV-1a, which unlike the standard library's hash is the same in every release.
struct Hash(u64);

impl Hash {
    fn add(&mut self, bytes: &[u8]) {
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        self.0 = bytes.iter().fold(self.0, mix);
    }

    /// Spelling does not count: neither the order of keys, nor `1` against `1.0`.
    fn add_toml(&mut self, value: &Value) -> fmt::Result {
        match value {
            Value::Table(table) => {
                let mut entries: Vec<(&String, &Value)> = table.iter().collect();
                entries.sort_by_key(|(key, _)| *key);
                write!(self, "{{{}:", entries.len())?;
                entries.into_iter().try_for_each(|(key, value)| {
                    write!(self, "{key:?}=").and_then(|()| self.add_toml(value))
                })
            }
            Value::Array(items) => {
                write!(self, "[{}:", items.len())?;
                items.iter().try_for_each(|item| self.add_toml(item))
            }
            Value::Float(number) => write!(self, "{number},"),
            Value::String(text) => write!(self, "{text:?},"),
            other => write!(self, "{other},"),
        }
    }
}

impl Write for Hash {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.add(text.as_bytes());
        Ok(())
    }
}

/// A hash of the files that the scene of `plan` was read from, its includes and assets too.
///
/// Where they lie and their comments do not count. Nor do `seed` and `density`, which options
/// can replace.
pub fn scene_hash(plan: &Plan) -> Result<String> {
    let (scene, mut hash) = (plan.scene(), Hash(0xcbf2_9ce4_8422_2325));
    for text in &scene.texts {
        let mut table: Table = text.parse().unwrap_or_default();
        table.retain(|key, _| !["seed", "density", "sheet", "music"].contains(&key));
        hash.add_toml(&Value::Table(table)).ok();
    }
    let mut seen = std::collections::BTreeSet::new();
    let beside_meshes = scene.mesh_files();
    let assets = scene.files().skip(scene.files.len()).chain(beside_meshes.iter().map(|it| &**it));
    for file in assets.filter(|file| seen.insert(*file)) {
        if Some(file) == scene.start_from.as_deref() {
            // It can be a pipe, which is read only once.
            for particle in &plan.compiled().given {
                hash.add(bytemuck::bytes_of(&[particle.position, particle.velocity]));
                write!(hash, "{} {},", plan.kind_name(particle.kind()), particle.age(0)).ok();
            }
        } else {
            hash.add(&scene.assets.bytes(file, u64::MAX)?);
        }
    }
    Ok(format!("{:016x}", hash.0))
}
