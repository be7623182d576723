//! Checks that a governance text declares each name that it uses, and that no policy falls back on itself.

use super::syntax::{Body, Declarations, Definition, Link, Name, Scope, Single};
use super::{Governance, GovernanceError, Parsed};

/// These need no declaration in an exclusion. They mean something only on a code hosting platform.
pub(super) const HOSTING_NAMES: [&str; 2] = ["PRAuthor", "RepoOwner"];

fn fault<T>(name: &Name, cause: &str) -> Parsed<T> {
    Err(GovernanceError::at(name.line, format!("`{}` {cause}", name.text)))
}

pub(super) fn check(governance: &Governance) -> Parsed<()> {
    let declared = &governance.declarations;
    for participant in &declared.participants {
        participant.roles.iter().try_for_each(|name| require_role(declared, name, true))?;
        if let Some(name) =
            participant.profile.as_ref().filter(|it| declared.profiles.iter().all(|known| known.text != it.text))
        {
            return fault(name, "is not declared under `Profiles`");
        }
    }
    for (at, top) in governance.policies.iter().enumerate() {
        if governance.policies[..at].iter().any(|earlier| earlier.name.text == top.name.text) {
            return fault(&top.name, "names two policies");
        }
        let Some(name) = &top.scope else { continue };
        let Some(scope) = declared.scope(&name.text) else { return fault(name, "is not declared under `Scopes`") };
        for policy in top.with_nested() {
            if let Some(name) = policy.references().find(|name| governance.policy(&name.text).is_none()) {
                return fault(name, "is no policy at the top level");
            }
            if let Body::Single(single) = &policy.body {
                check_single(governance, single, scope)?;
            }
        }
    }
    governance.policies.iter().try_for_each(|policy| require_no_loop(governance, policy))
}

fn check_single(governance: &Governance, single: &Single, scope: &Scope) -> Parsed<()> {
    let declared = &governance.declarations;
    let appealers = single.appeal.iter().flat_map(|(names, _)| names);
    let excluded = single.excluded.iter().filter(|name| !HOSTING_NAMES.contains(&name.text.as_str()));
    let mut used = single.participants.iter().map(|it| &it.name).chain(appealers).chain(excluded);
    if let Some(name) = used.find(|name| declared.participant(&name.text).is_none()) {
        return fault(name, "is not declared under `Participants`");
    }
    single.elements.iter().try_for_each(|name| require_role(declared, name, false))?;
    for listed in &single.participants {
        if let Some(role) = &listed.role {
            require_role(declared, &listed.name, false).and(require_role(declared, role, true))?;
        }
    }
    for name in &single.excluded {
        match name.text.as_str() {
            "PRAuthor" if !scope.is_pull_request => return fault(name, "needs a pull request as the policy's scope"),
            "RepoOwner" if !scope.is_in_project => return fault(name, "needs a scope in a project"),
            _ => {}
        }
    }
    if let Some(Link::Named(name)) = &single.otherwise
        && governance.policy(&name.text).and_then(|it| it.scope.as_ref()).is_some_and(|it| it.text != scope.name.text)
    {
        return fault(name, &format!("has another scope than `{}`, so it cannot decide in its place", scope.name.text));
    }
    Ok(())
}

fn require_role(declared: &Declarations, name: &Name, is_role: bool) -> Parsed<()> {
    match declared.participant(&name.text) {
        Some(participant) if participant.is_role == is_role => Ok(()),
        _ => fault(name, if is_role { "is not declared under `Roles`" } else { "is not declared under `Individuals`" }),
    }
}

/// Follows defaults and fallbacks. An appeal may name its own policy, since nothing acts on it.
fn require_no_loop(governance: &Governance, start: &Definition) -> Parsed<()> {
    let (mut open, mut seen) = (vec![start], Vec::new());
    while let Some(policy) = open.pop() {
        let link = match &policy.body {
            Body::Composed(composed) => {
                open.extend(&composed.phases);
                continue;
            }
            Body::Single(single) => &single.otherwise,
        };
        match link {
            Some(Link::Named(name)) if name.text == start.name.text => {
                return fault(name, "is its own default or fallback, so the decision would go round in a loop");
            }
            Some(Link::Named(name)) if !seen.contains(&&name.text) => {
                seen.push(&name.text);
                open.extend(governance.policy(&name.text));
            }
            Some(Link::Nested(nested)) => open.push(nested),
            _ => {}
        }
    }
    Ok(())
}
