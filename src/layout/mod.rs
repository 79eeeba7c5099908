//! Structs and constants that Rust and WGSL both need, written once.
//!
//! The macros here define the Rust item and keep its WGSL declaration as text, which shader
//! assembly puts in front of the shader files. Padding is spelt out as fields, and a test holds
//! every struct against the layout that naga gives it.

pub(crate) mod atlas;
mod buffer;
pub(crate) mod dispatch;
pub(crate) mod frame;
pub(crate) mod look;
mod particle;
pub(crate) mod sim;
pub(crate) mod solid;
pub(crate) mod sprite;

pub(crate) use buffer::BufferLayout;
use glam::{UVec2, Vec2, Vec3, Vec4};
pub use particle::Particle;

/// A type that WGSL has too, with the same size.
pub(crate) trait Wgsl {
    /// Its alignment in a storage buffer, in bytes.
    const ALIGN: u64;

    fn wgsl_name() -> String;
}

macro_rules! wgsl_names {
    ($($rust:ty => $wgsl:literal $align:literal),*) => {
        $(impl Wgsl for $rust {
            const ALIGN: u64 = $align;

            fn wgsl_name() -> String {
                $wgsl.into()
            }
        })*
    };
}

/// A `u32` that is atomic in WGSL.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Atomic(pub u32);

wgsl_names!(u32 => "u32" 4, f32 => "f32" 4, Atomic => "atomic<u32>" 4);
wgsl_names!(UVec2 => "vec2u" 8, Vec2 => "vec2f" 8, Vec3 => "vec3f" 16, Vec4 => "vec4f" 16);

impl<T: Wgsl, const N: usize> Wgsl for [T; N] {
    const ALIGN: u64 = T::ALIGN;

    fn wgsl_name() -> String {
        format!("array<{}, {N}>", T::wgsl_name())
    }
}

/// A value that can be written as a WGSL constant.
pub(crate) trait Literal: Copy {
    fn literal(self) -> String;
}

impl Literal for u32 {
    fn literal(self) -> String {
        format!("{self}u")
    }
}

impl Literal for f32 {
    fn literal(self) -> String {
        format!("{self:e}f")
    }
}

impl Literal for bool {
    fn literal(self) -> String {
        self.to_string()
    }
}

/// The WGSL declarations of `values`.
pub(crate) fn constants<T: Literal>(values: &[(&str, T)]) -> String {
    let declare = |(name, value): &(&str, T)| format!("const {name} = {};\n", value.literal());
    values.iter().map(declare).collect()
}

/// Defines structs and constants, and a function `wgsl` that declares them all in WGSL. `include`
/// names the `wgsl` of another module whose structs these contain, which is then put in front.
macro_rules! shared {
    (
        $(include $include:path;)*
        constants { $($(#[$constant_meta:meta])* $constant:ident: $kind:ty = $value:expr;)* }
        $($(#[$meta:meta])* struct $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* })*
    ) => {
        $($(#[$constant_meta])* pub(crate) const $constant: $kind = $value;)*
        $(
            $(#[$meta])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            pub(crate) struct $name { $($(#[$field_meta])* pub $field: $type,)* }

            impl $crate::layout::Wgsl for $name {
                // Alignments are powers of two, so the highest bit is the largest of them.
                const ALIGN: u64 = 1 << (0 $(| <$type as $crate::layout::Wgsl>::ALIGN)*).ilog2();

                fn wgsl_name() -> String {
                    stringify!($name).into()
                }
            }
        )*

        /// This module's structs and constants as WGSL.
        pub(crate) fn wgsl() -> String {
            [
                $($include(),)*
                $($crate::layout::constants(&[(stringify!($constant), $constant)]),)*
                $(format!("struct {} {{ {} }}\n", stringify!($name), [$(format!(
                    "{}: {}", stringify!($field), <$type as $crate::layout::Wgsl>::wgsl_name()
                )),*].join(", ")),)*
            ].concat()
        }

        #[test]
        fn structs_are_laid_out_as_naga_lays_them_out() {
            $crate::layout::assert_layouts(&wgsl(), &[$((
                stringify!($name),
                size_of::<$name>(),
                &[$(std::mem::offset_of!($name, $field)),*],
            )),*]);
        }
    };
}
pub(crate) use shared;

/// Holds each (name, size, field offsets) against the struct of that name in `wgsl`.
#[cfg(test)]
pub(crate) fn assert_layouts(wgsl: &str, structs: &[(&str, usize, &[usize])]) {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    for &(name, size, offsets) in structs {
        let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
        let naga::TypeInner::Struct { members, span } = &found.unwrap().1.inner else {
            panic!("{name} is no struct");
        };
        let theirs: Vec<usize> = members.iter().map(|member| member.offset as usize).collect();
        assert_eq!((*span as usize, &theirs[..]), (size, offsets), "{name}");
    }
}
