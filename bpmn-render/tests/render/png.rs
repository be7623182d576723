//! Pixels.

use bpmn_render::{Png, RenderError};
use resvg::tiny_skia::Pixmap;

use crate::support::*;

fn task(name: &str) -> Png {
    render(&process(&format!("<task id='t' name='{name}'/>"), &shape("t", 0, ""))).png(1.0).unwrap()
}

#[test]
fn text_is_drawn_at_its_measured_width() {
    let png = task("HHHHHHHHH");
    let pixels = Pixmap::decode_png(png.bytes()).unwrap();
    let inked: Vec<_> = (24..116).filter(|&x| (50..70).any(|y| pixels.pixel(x, y).unwrap().red() < 160)).collect();
    let width = f64::from(inked.last().unwrap() - inked[0]);
    assert!((width - bpmn_ir::text::width("HHHHHHHHH", 12.0)).abs() < 4.0, "{width}");
    assert_eq!((png.size(), png.notes()), ((140, 120), &[][..]));
}

#[test]
fn missing_glyphs_are_told() {
    assert!(task("検査").notes()[0].to_string().contains('検'));
    assert_eq!(task("Счёт ß λ").notes(), []);
}

#[test]
fn the_size_is_capped() {
    let picture = render(&process("<task id='a'/><task id='b'/>", &(shape("a", 0, "") + &shape("b", 40_000, ""))));
    let png = picture.png(1e9).unwrap();
    assert!((16_383..=16_384).contains(&png.size().0) && png.notes()[0].to_string().contains("reduced"));
    assert_eq!(picture.png(0.0), Err(RenderError::BadScale(0.0)));
}

#[test]
#[cfg(feature = "fonts")]
fn a_further_font_gives_the_characters_that_the_built_in_one_lacks() {
    use bpmn_render::Fonts;
    // Of the DejaVu family, only the serif faces have the mathematical italics.
    let picture = render(&process("<task id='t' name='𝑥'/>", &shape("t", 0, "")));
    let with_serif = picture.png_with(1.0, &Fonts::of(vec![dejavu::serif::italic().to_vec()]).unwrap()).unwrap();
    assert_eq!((picture.png(1.0).unwrap().notes().len(), with_serif.notes().len()), (1, 0));
    // No font has this character of the private planes, and the one after it must still be found.
    let mixed = render(&process("<task id='t' name='\u{10fffd} 𝑥'/>", &shape("t", 0, "")));
    let boxed = render(&process("<task id='t' name='\u{10fffd} \u{10fffc}'/>", &shape("t", 0, "")));
    let fonts = Fonts::of(vec![dejavu::serif::italic().to_vec()]).unwrap();
    let [mixed, boxed] = [mixed, boxed].map(|picture| picture.png_with(1.0, &fonts).unwrap());
    assert!(mixed.bytes() != boxed.bytes() && boxed.notes()[0].to_string().contains("\u{10fffc}\u{10fffd}"));
    assert_eq!(Fonts::of(vec![b"text".to_vec()]).unwrap_err(), RenderError::BadFont(0));
}
