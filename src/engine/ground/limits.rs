//! What a run may spend, and the meter that counts it.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::engine::ground::diagnostic::{Code, Fallible, Problem};

const MIB: usize = 1 << 20;

/// Steps between two looks at the cancel flag.
const STEPS_PER_SLICE: u64 = 1 << 13;

/// Copying or scanning this many bytes counts as one step.
const BYTES_PER_STEP: usize = 32;

/// Spans are 32-bit offsets, which bounds any one text whatever the limits say.
const LARGEST_TEXT: usize = 1 << 31;

/// Bounds on a library and on each of its runs. The default suits a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The size of a library with its imports.
    pub library_bytes: usize,
    /// The size of a script with its includes.
    pub script_bytes: usize,
    /// The bytes held at one time by output and values.
    pub memory_bytes: usize,
    /// Steps of matching and evaluation.
    pub steps: u64,
    /// How many errors are described; the rest are counted.
    pub errors: usize,
}

impl Limits {
    /// The wider bounds of the `capy` command.
    pub const COMMAND_LINE: Self = Self {
        library_bytes: 16 * MIB,
        script_bytes: 256 * MIB,
        memory_bytes: 1024 * MIB,
        steps: 500_000_000,
        errors: 20,
    };

    pub(crate) fn check_library(&self, bytes: usize) -> Fallible<()> {
        check_size(bytes, self.library_bytes, "the library, with its imports,", Limit::Library)
    }

    pub(crate) fn check_script(&self, bytes: usize) -> Fallible<()> {
        check_size(bytes, self.script_bytes, "the script, with its includes,", Limit::Script)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { library_bytes: 4 * MIB, script_bytes: 16 * MIB, memory_bytes: 128 * MIB, steps: 50_000_000, errors: 20 }
    }
}

fn check_size(bytes: usize, limit: usize, subject: &str, which: Limit) -> Fallible<()> {
    let limit = limit.min(LARGEST_TEXT);
    if bytes <= limit {
        Ok(())
    } else {
        Err(passed(format!("{subject} is larger than the limit of {limit} bytes"), which))
    }
}

/// Whether this process is the `capy` command, whose user sets limits with options and not with [`Limits`].
static HAS_OPTIONS: AtomicBool = AtomicBool::new(false);

/// Makes every later message name a limit by its option.
#[cfg(feature = "cli")]
pub(crate) fn name_limits_by_option() {
    HAS_OPTIONS.store(true, Ordering::Relaxed);
}

/// One of the [`Limits`]. It is shown as whatever sets it, for whoever reads the message.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Limit {
    Library,
    Script,
    Memory,
    Steps,
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (option, field) = match self {
            Self::Library => ("--max-library", "`Limits::library_bytes`"),
            Self::Script => ("--max-script", "`Limits::script_bytes`"),
            Self::Memory => ("--max-memory", "`Limits::memory_bytes`"),
            Self::Steps => ("--max-steps", "`Limits::steps`"),
        };
        formatter.write_str(if HAS_OPTIONS.load(Ordering::Relaxed) { option } else { field })
    }
}

pub(crate) fn passed(message: String, limit: Limit) -> Problem {
    Problem::new(Code::Limit, message).help(format!("{limit} sets this limit"))
}

/// Stops a run from another thread. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Asks every run that holds this flag to stop.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The meter of one run, or of the loading of one library.
pub(crate) struct Budget<'a> {
    is_loading: bool,
    kept_texts: elsa::FrozenVec<String>,
    limits: Limits,
    cancel: Option<&'a Cancel>,
    progress: Option<&'a dyn Fn(u64)>,
    steps: Cell<u64>,
    next_review: Cell<u64>,
    bytes_left: Cell<usize>,
    pub tracking: Cell<Tracking>,
    /// The address and the length of the script.
    script: Cell<(usize, usize)>,
    /// Where in the script the text is from that is being copied, as far as that is known.
    pub origin: Cell<u32>,
}

/// How much strings must remember of who wrote them. Only escaping looks at that.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tracking {
    pub keeps_marks: bool,
    /// Whether even a plain name keeps its mark.
    pub minds_names: bool,
    /// Whether anything may be escaped for markup as it is written.
    pub has_markup: bool,
    /// Whether the library is sealed and writes a data format, to which a script's map would add keys.
    pub has_sealed_data: bool,
    /// Whether the library lines up cells, whose widths escaping may change.
    pub has_columns: bool,
}

impl<'a> Budget<'a> {
    pub fn new(limits: Limits, cancel: Option<&'a Cancel>, progress: Option<&'a dyn Fn(u64)>) -> Self {
        let (steps, next_review, tracking, script, origin) = Default::default();
        Self {
            is_loading: false,
            kept_texts: elsa::FrozenVec::new(),
            limits,
            cancel,
            progress,
            steps,
            next_review,
            bytes_left: Cell::new(limits.memory_bytes),
            tracking,
            script,
            origin,
        }
    }

    pub fn track(&self, tracking: Tracking, script: &str) {
        self.tracking.set(tracking);
        self.script.set((script.as_ptr().addr(), script.len()));
    }

    /// Makes `text` the origin, if it is a part of the script. Gives whether it is.
    #[inline(always)]
    pub fn note_origin(&self, text: &str) -> bool {
        let (start, length) = self.script.get();
        let offset = text.as_ptr().addr().wrapping_sub(start);
        if offset < length {
            self.origin.set(offset as u32);
        }
        offset < length
    }

    /// A fresh meter that stops when this one does. Limits that were lowered to hold scripts short refuse no library.
    pub fn for_loading(&self) -> Self {
        let (own, least) = (self.limits, Limits::default());
        let limits =
            Limits { steps: own.steps.max(least.steps), memory_bytes: own.memory_bytes.max(least.memory_bytes), ..own };
        Self { is_loading: true, ..Self::new(limits, self.cancel, self.progress) }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Counts steps that the next [`step`](Self::step) will answer for.
    #[inline]
    pub fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get() + steps as u64);
    }

    #[inline]
    pub fn spend_on_bytes(&self, bytes: usize) {
        self.spend(bytes / BYTES_PER_STEP);
    }

    #[inline]
    pub fn step(&self) -> Fallible<()> {
        self.spend(1);
        if self.steps.get() > self.next_review.get() { self.review() } else { Ok(()) }
    }

    #[cold]
    fn review(&self) -> Fallible<()> {
        let (steps, limit) = (self.steps.get(), self.limits.steps);
        if steps > limit {
            return Err(self.out_of_steps());
        }
        if let Some(progress) = self.progress {
            progress(steps);
        }
        if self.cancel.is_some_and(Cancel::is_cancelled) {
            return Err(Problem::new(Code::Cancelled, format!("{} was cancelled", self.work())));
        }
        self.next_review.set(limit.min(steps + STEPS_PER_SLICE));
        Ok(())
    }

    pub fn bytes_left(&self) -> usize {
        self.bytes_left.get()
    }

    /// Takes bytes that are held for as long as the meter runs.
    pub fn keep(&self, bytes: usize) -> Fallible<()> {
        self.bytes_left.set(self.bytes_left().checked_sub(bytes).ok_or_else(|| self.out_of_memory())?);
        Ok(())
    }

    /// A copy of `text` that lasts as long as the meter, for a value that can only borrow.
    pub fn keep_text(&self, text: &str) -> Fallible<&str> {
        self.keep(2 * size_of::<String>() + text.len())?;
        Ok(self.kept_texts.push_get(text.to_owned()))
    }

    /// Refuses work at once if it is sure to pass a limit. It takes nothing.
    pub fn foresee(&self, steps: u64, bytes: usize) -> Fallible<()> {
        match () {
            () if self.steps.get().saturating_add(steps) > self.limits.steps => Err(self.out_of_steps()),
            () if bytes > self.bytes_left() => Err(self.out_of_memory()),
            () => Ok(()),
        }
    }

    fn work(&self) -> &'static str {
        if self.is_loading { "loading the library" } else { "the run" }
    }

    #[cold]
    fn out_of_steps(&self) -> Problem {
        passed(format!("{} needs more than the limit of {} steps", self.work(), self.limits.steps), Limit::Steps)
    }

    #[cold]
    fn out_of_memory(&self) -> Problem {
        let holder = if self.is_loading { "the library and its description" } else { "output and values" };
        passed(format!("{holder} need more than the limit of {} bytes", self.limits.memory_bytes), Limit::Memory)
    }
}

/// Bytes taken from a [`Budget`] before they are allocated, and given back on drop.
pub(crate) struct Lease<'a> {
    budget: &'a Budget<'a>,
    bytes: usize,
}

impl<'a> Lease<'a> {
    #[inline]
    pub fn new(budget: &'a Budget<'a>) -> Self {
        Self { budget, bytes: 0 }
    }

    #[inline]
    pub fn budget(&self) -> &'a Budget<'a> {
        self.budget
    }

    #[inline(always)]
    pub fn grow(&mut self, bytes: usize) -> Fallible<()> {
        let left = self.budget.bytes_left.get().checked_sub(bytes).ok_or_else(|| self.budget.out_of_memory())?;
        self.budget.bytes_left.set(left);
        self.budget.spend_on_bytes(bytes);
        self.bytes += bytes;
        Ok(())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    /// Grows to at least `bytes` in all.
    #[inline]
    pub fn cover(&mut self, bytes: usize) -> Fallible<()> {
        if bytes > self.bytes { self.grow(bytes - self.bytes) } else { Ok(()) }
    }

    /// Pays for a collection to hold `needed` items, and returns its new capacity. Doubling stops short of the limit.
    pub fn grow_capacity(&mut self, capacity: usize, needed: usize, item_bytes: usize) -> Fallible<usize> {
        let grown = needed.max(capacity + capacity.min(self.budget.bytes_left() / item_bytes / 4));
        self.grow((grown - capacity).saturating_mul(item_bytes))?;
        Ok(grown)
    }
}

impl Drop for Lease<'_> {
    #[inline]
    fn drop(&mut self) {
        self.budget.bytes_left.set(self.budget.bytes_left.get() + self.bytes);
    }
}

/// Runs one level of a recursion, on a fresh stack if little of this one is left. Shallow levels skip the look.
#[inline]
pub(crate) fn descend<T>(depth: usize, level: impl FnOnce() -> T) -> T {
    if depth < 8 { level() } else { stacker::maybe_grow(MIB, 8 * MIB, level) }
}
