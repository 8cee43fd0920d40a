//! From a path or from memory to a model.

use crate::layout::KgLayout;
use crate::model::KgModel;
use crate::status::{Failure, KgStatus, c_string, call};
use crate::{array, given, text};
use bytemuck::Zeroable;
use kugutsu::geometry::pack::{Layout, Semantic};
use kugutsu::{Cause, Encoding, Error, Limit, Limits, LoadOptions, Model, Progress, Resolver};
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, Ordering};

/// Bounds on what a small file can make Kugutsu compute or allocate. 0 means the default, far above real models.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct KgLimits {
    /// Levels of nested records.
    depth: u64,
    /// Bytes of one compressed array or archive entry, once inflated.
    inflated: u64,
    /// Pixels of one image.
    image_pixels: u64,
    /// Polygon corners that subdivision, lathes, mirrors and NURBS generate.
    generated: u64,
    /// Animation keys baked from one file.
    keys: u64,
}

/// How to load. Zeroed options, or a null pointer to them, mean the defaults.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct KgOptions {
    /// The vertex layout and coordinates that the model is given in.
    layout: KgLayout,
    /// Files whose clips are added to the model's.
    clip_files: *const *const c_char,
    /// How many `clip_files` there are.
    clip_file_count: usize,
    /// A folder to search for images, besides the model's own.
    texture_dir: *const c_char,
    /// The encoding of names in the file, such as "shift_jis", in place of the file's or the format's.
    encoding: *const c_char,
    /// Metres per unit of the file, in place of what it declares (FBX) or of centimetres (MQO).
    source_unit: f64,
    /// Levels of Catmull-Clark subdivision.
    subdivide: u32,
    /// Do not look for images. Embedded ones are still there.
    skip_textures: bool,
    /// Leave out what Metasequoia generates: mirror, lathe and subdivision.
    control_mesh: bool,
    /// How much the file may ask for.
    limits: KgLimits,
    /// Asked for each image or companion file before any folder is, on any thread but one call at a time. It returns
    /// the contents and sets `*size`, or returns null. They are copied before the next call. The model chooses `name`:
    /// do not hand it to the file system unchecked.
    read_file: Option<unsafe extern "C" fn(user: *mut c_void, name: *const c_char, size: *mut usize) -> *const c_void>,
    /// Told the share of the work that is done, from 0 to 1, on any thread and perhaps on several at once.
    /// Returning false cancels the load.
    progress: Option<unsafe extern "C" fn(user: *mut c_void, done: f32) -> bool>,
    /// Passed to the callbacks.
    user: *mut c_void,
}

/// Loads the FBX, MQO or MQOZ file at `path`, and finds its images. On failure `*out` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kg_load_file(
    path: *const c_char,
    options: Option<&KgOptions>,
    out: Option<&mut MaybeUninit<Option<Box<KgModel>>>>,
) -> KgStatus {
    // SAFETY: the header's rules for pointers.
    unsafe { load(options, out, |options| Ok(options.load(given(text(path, "path")?, "path")?)?)) }
}

/// Loads a model from `size` bytes, which need not outlast the call. It opens no file that `options` do not name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kg_load_memory(
    data: *const c_void,
    size: usize,
    options: Option<&KgOptions>,
    out: Option<&mut MaybeUninit<Option<Box<KgModel>>>>,
) -> KgStatus {
    // SAFETY: the header's rules for pointers.
    unsafe { load(options, out, |options| Ok(options.load_bytes(array(data.cast(), size, "data")?)?)) }
}

/// # Safety
/// The pointers in `options` keep the header's rules.
unsafe fn load(
    options: Option<&KgOptions>,
    out: Option<&mut MaybeUninit<Option<Box<KgModel>>>>,
    read: impl FnOnce(&LoadOptions) -> Result<Model, Failure>,
) -> KgStatus {
    call(|| {
        let out = given(out, "out")?.write(None);
        let options = options.copied().unwrap_or(KgOptions::zeroed());
        let layout = options.layout.read()?;
        // SAFETY: the caller's promise.
        let load_options = unsafe { options.read(&layout) }?;
        *out = Some(Box::new(KgModel::new(read(&load_options)?, layout, &load_options.read.limits)));
        Ok(())
    })
}

impl KgOptions {
    /// # Safety
    /// The pointers keep the header's rules, for as long as the result is used.
    unsafe fn read(&self, layout: &Layout) -> Result<LoadOptions, Failure> {
        let mut options = LoadOptions {
            find_textures: !self.skip_textures,
            subdivide: self.subdivide,
            tangents: layout.has(Semantic::Tangent),
            ..LoadOptions::default()
        };
        // SAFETY: the caller's promise.
        let encoding = unsafe {
            for &file in array(self.clip_files, self.clip_file_count, "clip_files")? {
                options.clips.push(given(text(file, "a clip file")?, "a clip file")?.into());
            }
            if let Some(folder) = text(self.texture_dir, "texture_dir")? {
                options.search.add_tree(folder).map_err(|error| Error::from(Cause::Io(error)).in_file(folder))?;
            }
            text(self.encoding, "encoding")?
        };
        if let Some(label) = encoding {
            let found = Encoding::for_label(label.as_bytes());
            options.read.encoding =
                Some(found.ok_or_else(|| Failure::argument(format!("{label} is not an encoding")))?);
        }
        if !(self.source_unit >= 0.0 && self.source_unit.is_finite()) {
            return Err(Failure::argument(format!("source_unit cannot be {}", self.source_unit)));
        }
        options.read.source_unit = Some(self.source_unit).filter(|&unit| unit > 0.0);
        options.read.control_mesh = self.control_mesh;
        options.read.limits = self.limits.read();
        if let Some(progress) = self.progress {
            let user = AtomicPtr::new(self.user);
            // SAFETY: the callback is documented to run on any thread.
            let goes_on = move |done| unsafe { progress(user.load(Ordering::Relaxed), done) };
            options.read.progress =
                Progress::new(
                    move |done| if goes_on(done) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) },
                );
        }
        if let Some(read_file) = self.read_file {
            let user = Mutex::new(AtomicPtr::new(self.user));
            options.resolver = Some(Resolver::new(move |name| {
                let (user, mut size) = (user.lock().ok()?, 0);
                // SAFETY: the callback is documented to run on any thread, one call at a time, and to give `size` bytes.
                unsafe {
                    let bytes = read_file(user.load(Ordering::Relaxed), c_string(name).as_ptr(), &mut size);
                    (!bytes.is_null()).then(|| std::slice::from_raw_parts(bytes.cast(), size).to_vec())
                }
            }));
        }
        Ok(options)
    }
}

impl KgLimits {
    fn read(&self) -> Limits {
        let values = [
            (Limit::Depth, self.depth),
            (Limit::Inflated, self.inflated),
            (Limit::ImagePixels, self.image_pixels),
            (Limit::Generated, self.generated),
            (Limit::Keys, self.keys),
        ];
        let set = values.into_iter().filter(|&(_, value)| value > 0);
        set.fold(Limits::default(), |limits, (limit, value)| limits.with(limit, value))
    }
}
