//! Shows the lines in which two long texts differ, as a unified diff does.

/// The most characters of a value that a sentence shows.
pub(super) const LONGEST: usize = 120;
/// How many characters of two long lines are shown on each side of the part that differs.
pub(super) const LEAD: usize = 30;
/// The most pairs of lines that are compared. Beyond it, all between the first and the last change counts as changed.
const MOST_PAIRS: usize = 1_000_000;

/// A line, after `-` if only the old text has it, `+` if only the new one has it, and otherwise a space.
type Marked<'t> = (char, &'t str);

/// The removed and added lines, each run of them with one line of context on either side.
pub(crate) fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|text| if text.is_empty() { Vec::new() } else { text.split('\n').collect() });
    let marked = align(&old, &new);
    let runs: Vec<_> = marked.chunk_by(|a, b| (a.0 == ' ') == (b.0 == ' ')).collect();
    let mut lines = Vec::new();
    for (at, run) in runs.iter().enumerate() {
        if run[0].0 != ' ' {
            lines.extend(replaced(run));
            continue;
        }
        let mut is_skipping = false;
        for (place, (_, line)) in run.iter().enumerate() {
            let is_context = place == 0 && at > 0 || place + 1 == run.len() && at + 1 < runs.len();
            if is_context {
                lines.push(show(' ', &shorten(line, 0)));
            } else if !is_skipping {
                lines.push("  …".to_owned());
            }
            is_skipping = !is_context;
        }
    }
    lines
}

/// Merges two lists of lines along their longest common subsequence.
pub(crate) fn align<'t>(old: &[&'t str], new: &[&'t str]) -> Vec<Marked<'t>> {
    let (start, end) = shared_ends(old, new);
    let (was, now) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let mut marked: Vec<_> = old[..start].iter().map(|&line| (' ', line)).collect();
    let (mut i, mut j) = (0, 0);
    if was.len().saturating_mul(now.len()) <= MOST_PAIRS {
        // `common[i][j]` is how many lines `was[i..]` and `now[j..]` have in common.
        let mut common = vec![vec![0u32; now.len() + 1]; was.len() + 1];
        for i in (0..was.len()).rev() {
            for j in (0..now.len()).rev() {
                common[i][j] =
                    if was[i] == now[j] { common[i + 1][j + 1] + 1 } else { common[i + 1][j].max(common[i][j + 1]) };
            }
        }
        while i < was.len() && j < now.len() {
            if was[i] == now[j] {
                marked.push((' ', was[i]));
                (i, j) = (i + 1, j + 1);
            } else if common[i + 1][j] >= common[i][j + 1] {
                marked.push(('-', was[i]));
                i += 1;
            } else {
                marked.push(('+', now[j]));
                j += 1;
            }
        }
    }
    for (mark, rest) in [('-', &was[i..]), ('+', &now[j..]), (' ', &old[old.len() - end..])] {
        marked.extend(rest.iter().map(|&line| (mark, line)));
    }
    marked
}

/// How many items two lists share at their start, and how many of the others at their end.
pub(super) fn shared_ends<T: PartialEq>(old: &[T], new: &[T]) -> (usize, usize) {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    (start, end)
}

/// Shows a run of removed and added lines. If one long line replaces another, what they share at the ends is left out.
fn replaced(run: &[Marked<'_>]) -> Vec<String> {
    if let [('-', old), ('+', new)] = run {
        let [old, new] = [old, new].map(|line| line.chars().collect::<Vec<_>>());
        if old.len().max(new.len()) > LONGEST {
            let (start, end) = shared_ends(&old, &new);
            let (start, end) = (start.saturating_sub(LEAD), end.saturating_sub(LEAD));
            let dots = |skipped| if skipped > 0 { "…" } else { "" };
            let middle = |line: &[char]| {
                format!("{}{}{}", dots(start), String::from_iter(&line[start..line.len() - end]), dots(end))
            };
            return vec![show('-', &middle(&old)), show('+', &middle(&new))];
        }
    }
    run.iter().map(|&(mark, line)| show(mark, line)).collect()
}

/// A line after its mark. A long one without any space, such as an encoded icon, is not for reading and is shortened.
fn show(mark: char, line: &str) -> String {
    let line = if line.contains(' ') { line.to_owned() } else { shorten(line, 0) };
    let mut shown = if line.is_empty() { mark.to_string() } else { format!("{mark} ") };
    for character in line.chars() {
        if character.is_control() && character != '\t' {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// At most [`LONGEST`] characters of a text, after the first `skipped`.
pub(super) fn shorten(text: &str, skipped: usize) -> String {
    let mut rest = text.chars().skip(skipped);
    let kept: String = rest.by_ref().take(LONGEST).collect();
    format!("{}{kept}{}", if skipped > 0 { "…" } else { "" }, if rest.next().is_some() { "…" } else { "" })
}
