//! Whether a command waits for something, however long that takes.

use super::script::Invocation;
use super::shell;

/// Whether a script tries something again and again, with no count, deadline or `break` to end that.
pub(super) fn waits_for_ever(command: &[&str]) -> bool {
    let Some(invocation) = Invocation::of(command) else { return false };
    let tokens = shell::tokens(invocation.script);
    let is_loop = |token: &shell::Token| token.is("until") || token.is("while");
    let Some(start) = tokens.iter().position(is_loop) else { return false };
    let length = tokens[start..].iter().take_while(|token| !token.is("done")).count();
    let body = &tokens[start..start + length];
    let commands = shell::simple_commands(body);
    let has = |word| body.iter().any(|token| token.is(word));

    // `while true` leaves only by a `break`, which is then the way that it succeeds.
    let is_endless = matches!(commands.first().map(|words| &words[..]), Some(["true" | ":"]));
    let ways_out = commands.iter().filter(|words| matches!(words[0], "break" | "exit" | "return"));
    let fails = |words: &Vec<&str>| words[0] != "break" && words.get(1) != Some(&"0");
    let aborts = invocation.options.contains('e')
        || tokens.windows(2).any(|pair| pair[0].is("set") && pair[1].has_option('e'));
    let may_fail = |words: &&Vec<&str>| !["sleep", "echo", "printf", "date"].contains(&words[0]);
    let after_do = body.iter().position(|token| token.is("do")).map_or(&[][..], |at| &body[at..]);
    let is_counted = body.iter().any(shell::Token::is_arithmetic)
        || ["-lt", "-le", "-gt", "-ge", "for"].into_iter().any(has);

    has("sleep")
        && !is_counted
        && ways_out.clone().count() == usize::from(is_endless)
        && !ways_out.into_iter().any(fails)
        && !(aborts
            && !is_endless
            && shell::simple_commands(after_do).iter().any(|it| may_fail(&it)))
}
