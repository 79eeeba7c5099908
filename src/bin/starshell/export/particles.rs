//! The live particles as CSV, PLY or NumPy. Every number reads back exactly.

use std::error::Error;
use std::io::Write;
use std::path::Path;

use miette::{Result, bail};
use rayon::prelude::*;
use starshell::{Particle, Plan};

use crate::output::extension;

const FLOATS: [&str; 6] = ["x", "y", "z", "vx", "vy", "vz"];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Csv,
    Ply,
    Npy,
}

fn floats(particle: &Particle) -> [f32; 6] {
    bytemuck::cast([particle.position, particle.velocity])
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "csv" => Ok(Self::Csv),
            "ply" => Ok(Self::Ply),
            "npy" => Ok(Self::Npy),
            _ => bail!("{} must end in .csv, .ply or .npy", path.display()),
        }
    }

    pub fn write(
        self,
        file: &mut impl Write,
        plan: &Plan,
        step: u64,
        particles: &[Particle],
    ) -> Result<(), Box<dyn Error>> {
        let age = |particle: &Particle| particle.age(step) / plan.scene().step_rate;
        let count = particles.len();
        match self {
            Self::Csv => return csv(file, plan, particles, age),
            Self::Ply => {
                writeln!(file, "ply\nformat binary_little_endian 1.0\nelement vertex {count}")?;
                FLOATS.iter().try_for_each(|name| writeln!(file, "property float {name}"))?;
                writeln!(
                    file,
                    "property double age\nproperty uint kind\nproperty uint id\nend_header"
                )?;
            }
            Self::Npy => {
                let fields = FLOATS.map(|name| format!("('{name}', '<f4'), ")).concat();
                let header = format!(
                    "{{'descr': [{fields}('age', '<f8'), ('kind', '<u4'), ('id', '<u4')], 'fortran_order': False, 'shape': ({count},)}}"
                );
                // The data start at a multiple of 64 bytes, after ten of magic and length.
                let length = (header.len() + 11).next_multiple_of(64) - 10;
                file.write_all(
                    &[&b"\x93NUMPY\x01\x00"[..], &(length as u16).to_le_bytes()].concat(),
                )?;
                writeln!(file, "{header:0$}", length - 1)?;
            }
        }
        for particle in particles {
            file.write_all(floats(particle).map(f32::to_le_bytes).as_flattened())?;
            file.write_all(&age(particle).to_le_bytes())?;
            file.write_all([particle.kind(), particle.id].map(u32::to_le_bytes).as_flattened())?;
        }
        Ok(())
    }
}

fn csv(
    file: &mut impl Write,
    plan: &Plan,
    particles: &[Particle],
    age: impl Fn(&Particle) -> f64 + Sync,
) -> Result<(), Box<dyn Error>> {
    writeln!(file, "particle,{},age,id,kind", FLOATS.join(","))?;
    let rows = |particles: &[Particle]| {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for particle in particles {
            // A spreadsheet would run a name that starts like a formula.
            let name = plan.kind_name(particle.kind());
            let guarded =
                name.starts_with(['=', '+', '-', '@', '\t', '\r']).then(|| format!("'{name}"));
            writer.serialize((
                guarded.as_deref().unwrap_or(name),
                floats(particle),
                age(particle),
                particle.id,
                particle.kind(),
            ))?;
        }
        writer.into_inner().map_err(csv::IntoInnerError::into_error)
    };
    for batch in particles.chunks(1 << 18) {
        let texts: Vec<Vec<u8>> =
            batch.par_chunks(1 << 13).map(rows).collect::<Result<_, std::io::Error>>()?;
        texts.iter().try_for_each(|text| file.write_all(text))?;
    }
    Ok(())
}
