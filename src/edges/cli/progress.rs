//! Shows on a terminal that a long run is still going.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressFinish};

/// A run that ends sooner shows nothing, and never looks at the terminal.
const DELAY: Duration = Duration::from_millis(500);

/// A callback for [`Job::progress`](crate::Job::progress). Dropping it clears its line.
pub(super) fn spinner() -> impl Fn(u64) + Send + Sync + 'static {
    let (start, bar) = (Instant::now(), OnceLock::new());
    move |steps| {
        if start.elapsed() >= DELAY {
            let bar = bar.get_or_init(|| ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear));
            bar.set_message(format!("running: {} steps", HumanCount(steps)));
            bar.inc(1);
        }
    }
}
