//! What a pod's name says about the workload that made it.

/// The parts of a node's control plane, whose pods are named after their node.
const CONTROL_PLANE: [&str; 4] =
    ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];
/// It runs on every node, and does not exit when the control plane or any service is down.
pub(crate) const KUBE_PROXY: &str = "kube-proxy";
/// The letters of a generated suffix: no vowels, so that it spells no word.
const GENERATED: &str = "bcdfghjklmnpqrstvwxz2456789";

/// A pod's name without what a controller adds to it: `cart` for `cart-6b9c8d7f5-k2p4x`.
pub(crate) fn of(name: &str) -> &str {
    let is_its = |part: &&str| {
        name.strip_prefix(part).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    };
    if let Some(part) = CONTROL_PLANE.into_iter().chain([KUBE_PROXY]).find(is_its) {
        return part;
    }
    let Some((rest, _suffix)) = name.rsplit_once('-') else { return name };
    match rest.rsplit_once('-') {
        Some((workload, hash)) if hash.len() >= 4 && is_generated(hash) => workload,
        _ => rest,
    }
}

pub(crate) fn is_control_plane(workload: &str) -> bool {
    CONTROL_PLANE.contains(&workload)
}

/// The name of the Job, ReplicaSet or DaemonSet that made a pod, if its own ends in such a suffix.
pub(crate) fn generator(name: &str) -> Option<&str> {
    let (generator, suffix) = name.rsplit_once('-')?;
    (suffix.len() == 5 && is_generated(suffix)).then_some(generator)
}

fn is_generated(part: &str) -> bool {
    part.chars().all(|c| GENERATED.contains(c))
}

/// `cart-0` for `pod/cart-0`, as `get all` and `-o name` print it.
pub fn bare(name: &str) -> &str {
    ["pod/", "pods/", "po/"].iter().find_map(|kind| name.strip_prefix(kind)).unwrap_or(name)
}

/// The Job that made a pod, if that is named as a CronJob's are: after the minutes since 1970.
pub(crate) fn scheduled_job(name: &str) -> Option<&str> {
    let job = generator(name)?;
    let (_, minutes) = job.rsplit_once('-')?;
    // From 2008 to 2046. A Deployment's hash never begins with these digits.
    minutes
        .parse()
        .is_ok_and(|minutes: u32| (20_000_000..40_000_000).contains(&minutes))
        .then_some(job)
}

/// `shop/cart-0`
pub(crate) fn label(namespace: Option<&str>, name: Option<&str>) -> Option<String> {
    let name = name?;
    Some(namespace.map_or_else(|| name.to_owned(), |namespace| format!("{namespace}/{name}")))
}
