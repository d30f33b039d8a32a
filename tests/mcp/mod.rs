//! The real server, driven over its standard streams.

pub mod client;
mod general;
mod learning;
mod life;
mod locked;
mod paths;
mod project;
mod protocol;
mod records;
mod reload;

pub const BUTTON: &str = "extension html

function button
    arg literal \"button\"
    arg capture label any
    write `<button>${label}</button>
`
end
";

/// `spin` takes hours, unless a limit or a cancellation ends it.
pub const SLOW: &str = r#"
function say
    arg capture text tail
    write text
end
export function spin
    let many = split (replace " " "......... ........." (indent 100 ".")) "."
    for a in many
        for b in many
            for c in many
                for d in many
                    set context.last d
                end
            end
        end
    end
end
"#;

/// A library whose one statement, `say`, writes `word`.
pub fn saying(word: &str) -> String {
    format!("function say\n    write \"{word}\"\nend\n")
}
