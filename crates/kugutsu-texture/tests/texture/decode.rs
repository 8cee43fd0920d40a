use crate::{BLUE, GREEN, RED, WHITE};
use image::{DynamicImage, ImageFormat, RgbaImage};
use kugutsu_core::{Limit, Limits};
use kugutsu_texture::{DecodeError, Format, Header, decode};
use std::io::Cursor;

const QUARTERS: [[u8; 4]; 4] = [RED, GREEN, BLUE, WHITE];

fn pixels(file: &[u8]) -> Vec<[u8; 4]> {
    decode(file, &Limits::default()).unwrap().pixels
}

fn encoded(image: RgbaImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    DynamicImage::from(image).to_rgb8().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn quarters(format: ImageFormat) -> Vec<u8> {
    encoded(RgbaImage::from_raw(2, 2, QUARTERS.concat()).unwrap(), format)
}

/// `format` is the part of `DDS_PIXELFORMAT` after its size.
fn dds(side: u32, format: [u32; 7], data: &[u8]) -> Vec<u8> {
    let words = [&[124, 0x1007, side, side][..], &[0; 14], &[32], &format, &[0x1000, 0, 0, 0, 0]].concat();
    b"DDS ".iter().copied().chain(words.into_iter().flat_map(u32::to_le_bytes)).chain(data.iter().copied()).collect()
}

fn four_cc(code: &[u8; 4]) -> [u32; 7] {
    [4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0]
}

/// An RGB document of 2 by 2 pixels.
fn psd(channels: u8, layer_count: i16, image: &[u8]) -> Vec<u8> {
    let header = [0, 1, 0, 0, 0, 0, 0, 0, 0, channels, 0, 0, 0, 2, 0, 0, 0, 2, 0, 8, 0, 3];
    [b"8BPS", &header[..], &[0; 8], &[0, 0, 0, 6, 0, 0, 0, 2], &layer_count.to_be_bytes(), image].concat()
}

const PSD_PLANES: [u8; 14] = [0, 0, 255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255];

#[test]
fn lossless_formats_are_known_by_content_and_keep_every_pixel() {
    use ImageFormat::{Bmp, Gif, Png, Tga, Tiff, WebP};
    for format in [Png, Tga, Bmp, Tiff, Gif, WebP] {
        let file = quarters(format);
        assert!(format.extensions_str().contains(&Format::of(&file).unwrap().extension()), "{format:?}");
        assert_eq!(pixels(&file), QUARTERS, "{format:?}");
    }
}

#[test]
fn jpeg_is_close() {
    let file = encoded(RgbaImage::from_pixel(16, 8, [200, 100, 50, 255].into()), ImageFormat::Jpeg);
    let header = Header::read(&file, &Limits::default()).unwrap();
    assert_eq!(header, Header { format: Format::Jpeg, width: 16, height: 8, has_color: true, has_alpha: false });
    assert!(pixels(&file)[40].iter().zip([200, 100, 50, 255]).all(|(got, wanted)| got.abs_diff(wanted) <= 2));
}

#[test]
fn tga_rows_run_upwards_unless_the_header_says_otherwise() {
    let file =
        |flags| [&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 24, flags][..], &[0, 0, 255, 255, 0, 0]].concat();
    assert_eq!(pixels(&file(0)), [BLUE, RED]);
    assert_eq!(pixels(&file(0x20)), [RED, BLUE]);
}

#[test]
fn dds_reads_the_bit_layouts_of_direct3d_9() {
    let x8r8g8b8 = [0x40, 0, 32, 0xff_0000, 0xff00, 0xff, 0];
    assert_eq!(pixels(&dds(1, x8r8g8b8, &[30, 20, 10, 0])), [[10, 20, 30, 255]]);
    let r5g6b5 = [0x40, 0, 16, 0xf800, 0x07e0, 0x1f, 0];
    assert_eq!(pixels(&dds(1, r5g6b5, &[0xe0, 0x07])), [GREEN]);
    let a4r4g4b4 = [0x41, 0, 16, 0xf00, 0xf0, 0xf, 0xf000];
    assert_eq!(pixels(&dds(1, a4r4g4b4, &[0x21, 0x83])), [[0x33, 0x22, 0x11, 0x88]]);
    let l8 = [0x2_0000, 0, 8, 0xff, 0, 0, 0];
    assert_eq!(pixels(&dds(1, l8, &[77])), [[77, 77, 77, 255]]);
}

#[test]
fn dds_blocks_are_cropped_to_the_image() {
    // Red and blue end points. The first row picks red, blue; the second blue, red.
    let block = [0x00, 0xf8, 0x1f, 0x00, 0b0100, 0b0001, 0, 0];
    assert_eq!(pixels(&dds(2, four_cc(b"DXT1"), &block)), [RED, BLUE, BLUE, RED]);
    let extended = [71_u32, 3, 0, 1, 0].map(u32::to_le_bytes).concat();
    assert_eq!(pixels(&dds(2, four_cc(b"DX10"), &[&extended[..], &block].concat())), [RED, BLUE, BLUE, RED]);
}

#[test]
fn two_channel_dds_is_a_normal_map() {
    let level = [128, 128, 0, 0, 0, 0, 0, 0];
    assert_eq!(pixels(&dds(1, four_cc(b"ATI2"), &[level, level].concat())), [[128, 128, 255, 255]]);
}

#[test]
fn psd_is_read_raw_and_run_length_coded() {
    assert_eq!(pixels(&psd(3, 1, &PSD_PLANES)), QUARTERS);
    let rows = [[1, 255, 0], [1, 0, 255], [1, 0, 255], [1, 0, 255]].concat();
    let packed = [&[0, 1][..], &[0; 12], &rows, &[0xff, 0, 0xff, 255]].concat();
    assert_eq!(pixels(&psd(3, 1, &packed)), QUARTERS);
}

#[test]
fn psd_extra_channels_are_transparency_only_if_the_layers_say_so() {
    let planes = [&PSD_PLANES[..], &[255, 255, 255, 0], &[9; 4]].concat();
    assert_eq!(pixels(&psd(5, 1, &planes)), QUARTERS);
    assert_eq!(pixels(&psd(5, -1, &planes)), [RED, GREEN, BLUE, [255, 255, 255, 0]]);
}

#[test]
fn text_is_not_an_image() {
    for text in ["", "BM is how this sentence starts, at length", "version https://git-lfs.github.com/spec/v1\n"] {
        assert!(matches!(decode(text.as_bytes(), &Limits::default()), Err(DecodeError::NotAnImage)), "{text}");
    }
}

#[test]
fn the_pixel_limit_is_checked_before_decoding() {
    let limits = Limits::default().with(Limit::ImagePixels, 3);
    let message = decode(&quarters(ImageFormat::Png), &limits).unwrap_err().to_string();
    assert!(message.contains("--limit image-pixels"), "{message}");
    let huge = dds(1 << 20, four_cc(b"DXT1"), &[0; 8]);
    assert!(matches!(decode(&huge, &Limits::default()), Err(DecodeError::PastLimit(_))));
    let hollow = dds(1 << 14, four_cc(b"DXT1"), &[0; 8]);
    assert!(matches!(decode(&hollow, &Limits::default()), Err(DecodeError::Truncated)));
}

#[test]
fn a_cut_or_damaged_file_is_an_error_or_a_whole_image() {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Tga, Tiff, WebP};
    let own = [psd(3, 1, &PSD_PLANES), dds(2, four_cc(b"DXT5"), &[7; 16])];
    let limits = Limits::default().with(Limit::ImagePixels, 1 << 16);
    for file in [Png, Jpeg, Tga, Bmp, Tiff, Gif, WebP].map(quarters).into_iter().chain(own) {
        assert!(decode(&file[..file.len() / 2], &limits).is_err(), "{:?}", Format::of(&file));
        for at in 0..file.len() {
            let mut damaged = file.clone();
            damaged[at] ^= 0xff;
            for bitmap in [&damaged, &file[..at]].into_iter().filter_map(|bytes| decode(bytes, &limits).ok()) {
                assert_eq!(bitmap.pixels.len(), (bitmap.width * bitmap.height) as usize);
            }
        }
    }
}
