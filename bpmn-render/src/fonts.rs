//! The fonts of a PNG: the built-in one first, and then any others for the characters that it lacks.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use dejavu::sans_condensed;
use resvg::usvg::{Font, FontData, FontKey, FontResolver, FontStyle};

/// The condensed cut is the nearest to Arial in width. Its keys come first, and those of other fonts follow.
const BUILT_IN: u64 = 4;

/// Further fonts for [`Picture::png_with`](crate::Picture::png_with), for scripts such as Chinese, Thai or Devanagari. Adding any
/// needs the feature `fonts`.
#[derive(Debug, Default)]
#[must_use]
pub struct Fonts(Option<Box<dyn FontResolver>>);

impl Fonts {
    /// Creates a set with nothing but the built-in font.
    pub fn new() -> Self {
        Self::default()
    }

    /// Creates a set of the fonts in `files`, and then those installed on the system. The system's are read only once a
    /// character is missing.
    ///
    /// # Errors
    /// [`RenderError::BadFont`](crate::RenderError::BadFont) if a file is no TrueType or OpenType font.
    #[cfg(feature = "fonts")]
    pub fn of(files: Vec<Vec<u8>>) -> Result<Self, crate::RenderError> {
        let mut database = resvg::usvg::fontdb::Database::new();
        // It stands in for the built-in font, as the one that a fallback should resemble.
        database.load_font_data(sans_condensed::regular().to_vec());
        for (at, file) in files.into_iter().enumerate() {
            let count = database.len();
            database.load_font_data(file);
            if database.len() == count {
                return Err(crate::RenderError::BadFont(at));
            }
        }
        Ok(Self(Some(Box::new(resvg::usvg::FontdbResolver::new(move || {
            database.load_system_fonts();
            database
        })))))
    }
}

/// Chooses the built-in font, and records the characters that no font has.
pub(crate) struct Resolver<'f> {
    others: Option<&'f dyn FontResolver>,
    missing: Mutex<BTreeSet<char>>,
}

impl<'f> Resolver<'f> {
    pub(crate) fn of(fonts: &'f Fonts) -> Self {
        Self { others: fonts.0.as_deref(), missing: Mutex::default() }
    }

    pub(crate) fn missing(&self) -> BTreeSet<char> {
        self.missing.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl FontResolver for Resolver<'_> {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        Some(FontKey(u64::from(font.weight() >= 600) + 2 * u64::from(font.style() != FontStyle::Normal)))
    }

    fn select_fallback(&self, character: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        let tried = used.iter().map(|key| FontKey(key.0.saturating_sub(BUILT_IN)));
        let found = self.others.and_then(|others| others.select_fallback(character, font, &Vec::from_iter(tried)));
        if found.is_none() {
            self.missing.lock().unwrap_or_else(PoisonError::into_inner).insert(character);
        }
        found.map(|key| FontKey(key.0 + BUILT_IN))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        let cuts =
            [sans_condensed::regular, sans_condensed::bold, sans_condensed::oblique, sans_condensed::bold_oblique];
        match key.0.checked_sub(BUILT_IN) {
            Some(other) => self.others?.load(FontKey(other)),
            None => Some(FontData::new(cuts[key.0 as usize](), 0)),
        }
    }
}
