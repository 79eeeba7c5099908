//! glTF 2.0 files, as text or binary: the default scene in its rest pose, with its base colours.

use std::collections::HashMap;
use std::path::Path;

use glam::{Mat3, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Gltf, Primitive, Semantic};

use super::{Corner, Mesh, Triangle};
use crate::scene::{Assets, limits};

struct Reader<'a> {
    folder: &'a Path,
    assets: &'a Assets,
    buffers: Vec<Vec<u8>>,
    /// The mesh's number for each image that has been read.
    textures: HashMap<usize, u16>,
    mesh: Mesh,
}

pub(super) fn read(bytes: &[u8], folder: &Path, assets: &Assets) -> Result<Mesh, String> {
    let Gltf { document, mut blob } = parse(bytes)?;
    let (buffers, textures, mesh) = Default::default();
    let mut reader = Reader { folder, assets, buffers, textures, mesh };
    for buffer in document.buffers() {
        let bytes = match buffer.source() {
            gltf::buffer::Source::Bin => blob.take().ok_or("its binary chunk is missing")?,
            gltf::buffer::Source::Uri(uri) => reader.fetch(uri)?,
        };
        reader.buffers.push(bytes);
    }
    let Some(scene) = document.default_scene().or(document.scenes().next()) else {
        for primitive in document.meshes().flat_map(|mesh| mesh.primitives()) {
            reader.add(&primitive, Mat4::IDENTITY)?;
        }
        return Ok(reader.mesh);
    };
    let mut waiting: Vec<(gltf::Node, Mat4)> =
        scene.nodes().map(|it| (it, Mat4::IDENTITY)).collect();
    let mut seen = vec![false; document.nodes().len()];
    while let Some((node, above)) = waiting.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(format!("node {} has two parents, or descends from itself", node.index()));
        }
        let transform = above * Mat4::from_cols_array_2d(&node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            reader.add(&primitive, transform)?;
        }
        waiting.extend(node.children().map(|child| (child, transform)));
    }
    Ok(reader.mesh)
}

/// The file, once it is known to hold nothing that the `gltf` crate would panic on.
fn parse(bytes: &[u8]) -> Result<Gltf, String> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let stated = bytes.get(8..12).map(bytemuck::pod_read_unaligned::<u32>);
    if bytes.starts_with(b"glTF")
        && stated.is_none_or(|it| !(20..=bytes.len()).contains(&(it as usize)))
    {
        return Err("the file is cut short".into());
    }
    let Gltf { document, blob } =
        Gltf::from_slice_without_validation(bytes).map_err(|it| it.to_string())?;
    let mut root = document.into_json();
    // Of these only the ones that change how geometry is stored matter here.
    let harmless = ["KHR_materials_", "KHR_texture_", "KHR_lights_", "EXT_texture_"];
    let mut required = std::mem::take(&mut root.extensions_required).into_iter();
    if let Some(name) = required.find(|name| !harmless.iter().any(|it| name.starts_with(it))) {
        return Err(format!("it needs the extension {name}; export it without that"));
    }
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if primitives.flat_map(|it| it.attributes.values()).any(|it| it.value() >= root.accessors.len())
    {
        return Err("a mesh names an accessor that is not there".into());
    }
    let sourced = |it: &gltf::json::Image| {
        if it.buffer_view.is_some() { it.mime_type.is_some() } else { it.uri.is_some() }
    };
    if !root.images.iter().all(sourced) {
        return Err("an image has no source".into());
    }
    let document = gltf::Document::from_json(root).map_err(|error| error.to_string())?;
    Ok(Gltf { document, blob })
}

impl Reader<'_> {
    /// The bytes that `uri` holds, or those of the file that it names.
    fn fetch(&mut self, uri: &str) -> Result<Vec<u8>, String> {
        if let Ok(data) = data_url::DataUrl::process(uri) {
            let (bytes, _) = data.decode_to_vec().map_err(|_| "its embedded data is not base64")?;
            return Ok(bytes);
        }
        let path =
            self.folder.join(&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
        let bytes = self.assets.bytes(&path, limits::MESH_BYTES).map_err(|it| it.to_string())?;
        self.mesh.files.push(path);
        Ok(bytes)
    }

    fn bytes_of(&self, view: &gltf::buffer::View) -> Option<&[u8]> {
        self.buffers[view.buffer().index()].get(view.offset()..)?.get(..view.length())
    }

    fn texture(&mut self, image: gltf::Image) -> Result<u16, String> {
        if let Some(&known) = self.textures.get(&image.index()) {
            return Ok(known);
        }
        let bytes = match image.source() {
            gltf::image::Source::View { view, .. } => {
                self.bytes_of(&view).ok_or("an image is cut short")?.into()
            }
            gltf::image::Source::Uri { uri, .. } => self.fetch(uri)?,
        };
        let name = format!("its image {}", image.index());
        let number = self.mesh.add_texture(name.as_ref(), &Assets::memory().with(&name, bytes))?;
        self.textures.insert(image.index(), number);
        Ok(number)
    }

    /// Refuses an accessor that is of none of these `shapes` and `types`, or runs past its buffer.
    fn check(
        &self,
        accessor: Option<Accessor>,
        shapes: &[Dimensions],
        types: &[DataType],
    ) -> Result<(), String> {
        let Some(accessor) = accessor else { return Ok(()) };
        let fits = |view: gltf::buffer::View, offset: usize, count: usize, size: usize| {
            let (stride, length) = (view.stride().unwrap_or(size), self.bytes_of(&view)?.len());
            let end = count
                .checked_sub(1)?
                .checked_mul(stride)?
                .checked_add(offset)?
                .checked_add(size)?;
            (stride >= size && end <= length).then_some(())
        };
        let (count, size) = (accessor.count(), accessor.size());
        let sparse = accessor.sparse().is_none_or(|it| {
            let (indices, values) = (it.indices(), it.values());
            fits(indices.view(), indices.offset(), it.count(), indices.index_type().size())
                .and(fits(values.view(), values.offset(), it.count(), size))
                .is_some()
        });
        let dense =
            accessor.view().is_none_or(|it| fits(it, accessor.offset(), count, size).is_some());
        let cause = match shapes.contains(&accessor.dimensions())
            && types.contains(&accessor.data_type())
        {
            false => "has the wrong type".into(),
            true if count > 3 * limits::TRIANGLES => {
                format!("is past the limit of {} triangles", limits::TRIANGLES)
            }
            true if !(sparse && dense) => "does not fit in its buffer".into(),
            true => return Ok(()),
        };
        Err(format!("accessor {} {cause}", accessor.index()))
    }

    fn add(&mut self, primitive: &Primitive, transform: Mat4) -> Result<(), String> {
        use DataType::{F32, U8, U16, U32};
        use Dimensions::{Scalar, Vec2 as Two, Vec3 as Three, Vec4 as Four};
        let base = primitive.material().pbr_metallic_roughness();
        let mapping = base.base_color_texture().and_then(|it| it.texture_transform());
        let set = base.base_color_texture().map_or(0, |it| it.tex_coord());
        let set = mapping.as_ref().and_then(|it| it.tex_coord()).unwrap_or(set);
        let mapping = mapping.map_or(glam::Affine2::IDENTITY, |it| {
            glam::Affine2::from_scale_angle_translation(
                it.scale().into(),
                -it.rotation(),
                it.offset().into(),
            )
        });
        self.check(primitive.get(&Semantic::Positions), &[Three], &[F32])?;
        self.check(primitive.get(&Semantic::Normals), &[Three], &[F32])?;
        self.check(primitive.get(&Semantic::Colors(0)), &[Three, Four], &[U8, U16, F32])?;
        self.check(primitive.get(&Semantic::TexCoords(set)), &[Two], &[U8, U16, F32])?;
        self.check(primitive.indices(), &[Scalar], &[U8, U16, U32])?;
        let texture =
            base.base_color_texture().map(|it| self.texture(it.texture().source())).transpose()?;

        let data = primitive.reader(|buffer| Some(&self.buffers[buffer.index()]));
        let color = Vec3::from_slice(&base.base_color_factor());
        let place = |position: [f32; 3]| Corner {
            color,
            ..Corner::at(transform.transform_point3(position.into()))
        };
        let mut corners: Vec<Corner> =
            data.read_positions().into_iter().flatten().map(place).collect();
        let turn = Mat3::from_mat4(transform).inverse().transpose();
        for (corner, normal) in corners.iter_mut().zip(data.read_normals().into_iter().flatten()) {
            corner.normal = turn * Vec3::from(normal);
        }
        for (corner, own) in
            corners.iter_mut().zip(data.read_colors(0).into_iter().flat_map(|it| it.into_rgb_f32()))
        {
            corner.color *= Vec3::from(own);
        }
        for (corner, uv) in corners
            .iter_mut()
            .zip(data.read_tex_coords(set).into_iter().flat_map(|it| it.into_f32()))
        {
            corner.uv = mapping.transform_point2(uv.into());
        }
        let indices: Vec<u32> = data
            .read_indices()
            .map_or_else(|| (0..corners.len() as u32).collect(), |it| it.into_u32().collect());
        if indices.iter().any(|&index| index as usize >= corners.len()) {
            return Err("a triangle names a vertex that is not there".into());
        }
        let rest = 0..indices.len().saturating_sub(2);
        let places: Vec<[usize; 3]> = match primitive.mode() {
            Mode::Triangles => rest.step_by(3).map(|at| [at, at + 1, at + 2]).collect(),
            Mode::TriangleStrip => rest.map(|at| [at, at + 1 + at % 2, at + 2 - at % 2]).collect(),
            Mode::TriangleFan => rest.map(|at| [0, at + 1, at + 2]).collect(),
            _ => Vec::new(),
        };
        self.mesh.make_room(places.len())?;
        let mirrored = transform.determinant() < 0.0;
        self.mesh.triangles.extend(places.into_iter().map(|[a, b, c]| {
            let order = if mirrored { [a, c, b] } else { [a, b, c] };
            Triangle { corners: order.map(|at| corners[indices[at] as usize]), texture }
        }));
        Ok(())
    }
}
