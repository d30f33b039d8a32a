//! English plurals of the last word of a name.
//!
//! One list of endings serves both ways. The longest ending that a word has, singular or plural, tells which form the
//! word is in, so a word that is in the wanted form already stays as it is.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::Args;
use crate::engine::ground::diagnostic::Fallible;
use crate::engine::ground::value::Buffer;

/// What the singular and the plural put after each of some stems. `^` is the start of a word. Of two rows that spell
/// the same ending, the first counts.
const ENDINGS: &[(&str, &str, &str)] = &[
    (
        "",
        "",
        "aircraft chassis data deer equipment feedback fish hardware information kubernetes ^media metadata ^money",
    ),
    ("", "", "multimedia ^news postgres ^redis ^series sheep software ^species ^staff tennis timeseries"),
    ("", "", "^aws chaos ^cms ^dns ^sms analytics economics ethics logistics mathematics physics politics"),
    ("", "s", "ay ey oy uy standby flyby se ze"),
    (
        "",
        "s",
        "^die ^lie ^pie ^tie birdie brownie calorie collie cookie foodie freebie genie goalie hippie hoodie magpie",
    ),
    ("", "s", "menagerie movie necktie newbie prairie reverie rookie rotisserie selfie smoothie sortie veggie zombie"),
    (
        "",
        "s",
        "^ache avalanche backache cache cliche earache headache heartache moustache mustache niche quiche toothache tranche",
    ),
    ("", "s", "epoch matriarch monarch oligarch patriarch stomach tech"),
    ("", "s", "crevasse finesse impasse mousse ^posse"),
    ("", "s", "ause ouse ^use ^abuse excuse fuse hypotenuse misuse recluse ^muse reuse ^ruse"),
    ("", "s", "bayou eau ^emu ^gnu guru haiku ^mcu menu ^mtu ^pdu pu sku sudoku tofu tutu"),
    ("", "s", "caiman german human ^roman shaman talisman abdomen ^amen lumen ^omen ramen regimen specimen"),
    ("", "es", "ch sh ss tz us x zz index topaz"),
    ("", "es", "alias atlas ^bias canvas fracas ^gas ^lens pancreas summons ^yes campus corpus octopus ^opus"),
    ("", "es", "^dais ^iris itis pelvis penis polis trellis"),
    ("", "es", "domino echo embargo hero mosquito potato tomato tornado torpedo veto volcano"),
    ("", "s", "archipelago calico cargo fiasco flamingo halo mango motto portico zero"),
    ("", "es", "archipelago calico cargo fiasco flamingo halo mango motto portico zero"),
    ("", "zes", "quiz ^fez"),
    ("z", "zes", ""),
    ("y", "ies", ""),
    ("is", "es", "^ax cris emphas genes gnos metamorphos neuros ^oas psychos synops thes ys s"),
    ("f", "ves", "cal ^el hal ^hoo lea loa scar sel shea shel thie whar wol"),
    ("fe", "ves", "kni ^li wi"),
    ("ex", "ices", "^ap cod ind vert vort"),
    ("ix", "ices", "append matr"),
    ("on", "a", "criteri phenomen"),
    ("um", "a", "addend bacteri curricul errat ^ov strat"),
    ("us", "i", "alumn cact fung nucle radi stimul"),
    ("a", "ae", "^alg larv vertebr"),
    ("man", "men", ""),
    ("person", "people", ""),
    ("child", "children", ""),
    ("foot", "feet", ""),
    ("tooth", "teeth", ""),
    ("oose", "eese", "^g"),
    ("ouse", "ice", "^l ^m"),
    ("", "en", "^ox"),
];

/// No ending is longer, with its stem.
const LONGEST_ENDING: usize = 16;

type Forms = [&'static str; 2];
const SINGULAR: usize = 0;
const PLURAL: usize = 1;

/// For each ending, what its row puts after the stem, and which of the two it has.
static BY_ENDING: LazyLock<HashMap<String, (Forms, usize)>> = LazyLock::new(|| {
    let mut by_ending = HashMap::default();
    for &(singular, plural, stems) in ENDINGS.iter().chain(&[("", "s", "")]) {
        for stem in stems.split(' ') {
            for (form, ending) in [singular, plural].into_iter().enumerate() {
                by_ending.entry(format!("{stem}{ending}")).or_insert(([singular, plural], form));
            }
        }
    }
    by_ending
});

pub(super) fn plural(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    inflect(args, PLURAL, out)
}

pub(super) fn singular(args: &Args<'_, '_>, out: &mut Buffer<'_>) -> Fallible<()> {
    inflect(args, SINGULAR, out)
}

fn inflect(args: &Args<'_, '_>, wanted: usize, out: &mut Buffer<'_>) -> Fallible<()> {
    let (text, whole) = (args.text(0), args.str(0));
    let last = super::case::words(whole).last().unwrap_or_default();
    let word = &whole[last.clone()];
    let is_capitals =
        |word: &str| word.len() > 1 && !word.contains(char::is_lowercase) && word.contains(char::is_uppercase);
    // A few capitals among small letters are an abbreviation, whose ending is small: `userIDs`, but `USER_IDS`.
    let has_capital_ending = is_capitals(word) && (is_capitals(whole) || word.len() > 4 || word.ends_with('S'));
    let (forms, found) = match word.strip_suffix('s') {
        _ if word.is_empty() => Default::default(),
        Some(abbreviation) if is_capitals(abbreviation) => (["", "s"], PLURAL),
        None if is_capitals(word) && !has_capital_ending => (["", "s"], SINGULAR),
        _ => forms_of(word),
    };
    let (old, new) = (forms[found], forms[wanted]);
    let kept = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    out.push_slice(text, 0..last.end - old.len() + kept)?;
    out.push_output(&if has_capital_ending { new[kept..].to_ascii_uppercase() } else { new[kept..].to_owned() })?;
    out.push_slice(text, last.end..whole.len())
}

fn forms_of(word: &str) -> (Forms, usize) {
    let start = word.ceil_char_boundary(word.len().saturating_sub(LONGEST_ENDING));
    let end = format!("{}{}", if start == 0 { "^" } else { "" }, word[start..].to_ascii_lowercase());
    (0..=end.len()).find_map(|at| BY_ENDING.get(end.get(at..)?)).copied().unwrap_or_default()
}
