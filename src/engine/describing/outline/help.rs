//! The part of the reference that matters at one place of a script.

use crate::{Job, Source};

impl Job<'_> {
    /// Tells, one to a line, what may be typed at the end of `script`. For an empty script it gives the whole brief.
    ///
    /// ```
    /// let library = capy::Library::new("type side\n options left right\nend\nfunction turn\n arg capture to side\nend")?;
    /// assert!(library.job().help("turn ").contains("right"));
    /// # Ok::<(), capy::Error>(())
    /// ```
    pub fn help<'s>(&self, script: impl Into<Source<'s>>) -> String {
        let script = script.into();
        if script.text().trim().is_empty() {
            return self.library.brief();
        }
        let items = self.suggest(&script, script.text().len()).items;
        if items.is_empty() {
            return "Nothing fixed can be typed there. An empty script gives the whole reference.\n".into();
        }
        let lines = items.iter().map(|item| {
            // A statement's detail is its signature, which starts with the statement.
            let text = if item.detail.split(' ').next() == Some(&item.text) { "" } else { &item.text };
            let parts = [text, &item.detail, &item.description];
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" — ") + "\n"
        });
        lines.collect()
    }
}
