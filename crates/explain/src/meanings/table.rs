//! The meanings. Above each stands where its message is written: a path is in Kubernetes 1.37, and
//! a program's name means that the wording comes from public reports of that program.

use super::kind::CauseKind::{self, *};
use super::signs;

/// What some messages mostly mean.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Meaning {
    kind: CauseKind,
    /// A message has one of these. With none, this is for every other message of the kind.
    signs: &'static [&'static str],
    /// A few words, for a table.
    pub label: &'static str,
    /// What it mostly means, and where to look.
    pub hint: &'static str,
    /// What to ask kubectl, if that is not about the pod.
    pub look: Option<&'static str>,
}

impl Meaning {
    /// The first entry that fits a message.
    pub(crate) fn of(kind: CauseKind, message: &str) -> Option<&'static Self> {
        let message = message.to_ascii_lowercase();
        let mut entries = MEANINGS.iter().filter(|entry| entry.kind == kind);
        entries.find(|entry| entry.signs.is_empty() || signs::find(&message, entry.signs).is_some())
    }

    /// Whether it rests on the message's own words, and not only on its kind.
    pub(crate) fn is_specific(&self) -> bool {
        !self.signs.is_empty()
    }

    const fn see(self, look: &'static str) -> Self {
        Self { look: Some(look), ..self }
    }

    /// Where its sign begins in a message.
    pub(super) fn position(&self, message: &str) -> Option<usize> {
        signs::find(&message.to_ascii_lowercase(), self.signs)
    }
}

const fn entry(
    kind: CauseKind,
    signs: &'static [&'static str],
    label: &'static str,
    hint: &'static str,
) -> Meaning {
    Meaning { kind, signs, label, hint, look: None }
}

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    // pkg/probe/http/http.go: any status outside 200 to 399 fails.
    entry(Probe, &["statuscode: 404"], "probe gets 404",
        "The app answers, but has no such path. Compare the probe's path and port with what the app serves."),
    entry(Probe, &["statuscode: 401", "statuscode: 403"], "probe is not let in",
        "The app wants a login on that path, and the probe has none. Point the probe at a path that is open."),
    entry(Probe, &["statuscode: 4"], "probe is rejected",
        "The app rejects the probe's request. Check the probe's scheme (HTTP or HTTPS), its path and its Host header."),
    // The same, and pkg/probe/grpc/grpc.go.
    entry(Probe, &["statuscode: 5", "service unhealthy"], "app reports ill health",
        "The app itself reports that it is not healthy, often because of a service that it needs. Its log says which check fails."),
    // Go's net/http.
    entry(Probe, &["http response to https client", "malformed http response", "tls: "], "probe has the wrong scheme",
        "The probe and the app do not agree on HTTP or HTTPS. Check the probe's scheme and port."),
    // pkg/kubelet/prober/prober.go, around the runtime's error.
    entry(Probe, &["executable file not found", "exec: *no such file", ": not found", "command not found"], "probe's command is missing",
        "The probe's command is not in the image. Use one that is, or an httpGet or tcpSocket probe."),
    // connect(2): ECONNREFUSED.
    entry(Probe, &["connection refused"], "probe is refused",
        "Nothing listens on that port: the app is still starting, has stopped, or listens on another port or only on localhost. A slow start needs a startup probe that waits long enough."),
    // Go's net/http, pkg/probe/grpc/grpc.go and pkg/probe/exec.
    entry(Probe, &["timeout", "timed out", "deadline exceeded"], "probe times out",
        "No answer came within the probe's timeoutSeconds, which is 1s by default. The app is busy, stuck or short of CPU: check its CPU limit, or allow more time."),
    // connect(2): EHOSTUNREACH and ENETUNREACH.
    entry(Probe, &["no route to host", "network is unreachable"], "probe cannot reach the pod",
        "The kubelet cannot reach the pod's address. Look at the node's network plugin and firewall."),
    // Go's net/http.
    entry(Probe, &["connection reset", ": eof"], "probe is cut off",
        "The app closed the connection with no answer. It may be stopping, or speak another protocol on that port."),
    // pkg/probe/exec: the message is the command's output.
    entry(Probe, &[], "probe fails",
        "When the probe fails often enough in a row, the container is killed. Try the same check by hand, inside the container."),
    // pkg/kubelet/prober/worker.go: only the other two probes lead to a kill.
    entry(Readiness, &["statuscode: 404"], "readiness probe gets 404",
        "The app has no such path, so check the probe's path and port. A readiness probe only keeps traffic away, and restarts nothing."),
    entry(Readiness, &["connection refused"], "readiness probe is refused",
        "Nothing listens on that port yet, so check the port and the app's log. A readiness probe only keeps traffic away, and restarts nothing."),
    entry(Readiness, &[], "readiness probe fails",
        "A readiness probe only keeps traffic away, and restarts nothing. The app's log may say why it is not ready."),

    // pkg/kubelet/kubelet_pods.go, makeEnvironmentVariables.
    entry(Config, &["couldn't find key"], "key is missing",
        "The object exists, but lacks that key. Add the key, or correct its name in the pod. The kubelet tries again by itself."),
    entry(Config, &["secret*not found"], "Secret is missing",
        "Create that Secret in the pod's own namespace, or correct its name in the pod. The kubelet tries again by itself.")
        .see("get secrets"),
    entry(Config, &["configmap*not found"], "ConfigMap is missing",
        "Create that ConfigMap in the pod's own namespace, or correct its name in the pod. The kubelet tries again by itself.")
        .see("get configmaps"),
    // pkg/kubelet/kuberuntime/security_context_others.go
    entry(Config, &["runasnonroot"], "runAsNonRoot is not met",
        "The pod may not run as root, and the image does not name another user by number. Set runAsUser in its securityContext."),
    // pkg/kubelet/util/manager/watch_based_manager.go
    entry(Config, &["failed to sync"], "API server is out of reach",
        "The kubelet could not read the object from the API server in time. Check the node's connection to it."),
    entry(Config, &[], "bad configuration",
        "This is mostly a Secret, a ConfigMap or a key that is missing."),

    // pkg/volume/secret/secret.go and pkg/volume/configmap/configmap.go
    entry(Mount, &["references non-existent"], "key is missing",
        "The volume lists a key that its Secret or ConfigMap lacks. Add the key, or correct the volume's items."),
    entry(Mount, &["secret*\" not found"], "Secret is missing",
        "Create that Secret in the pod's own namespace, or correct its name in the volume. The kubelet tries again by itself.")
        .see("get secrets"),
    entry(Mount, &["configmap*\" not found"], "ConfigMap is missing",
        "Create that ConfigMap in the pod's own namespace, or correct its name in the volume. The kubelet tries again by itself.")
        .see("get configmaps"),
    // The attach and detach controller.
    entry(Mount, &["multi-attach"], "volume is on another node",
        "The volume is still attached to another node. Find the old pod or node that holds it."),
    // pkg/volume/hostpath/host_path.go
    entry(Mount, &["hostpath type check failed"], "hostPath is wrong",
        "That path on the node is missing, or is not of the type that the volume asks for."),
    entry(Mount, &[], "volume cannot be mounted",
        "No container starts until its volumes are mounted. Check that volume's claim, and the log of its storage driver."),

    // pkg/kubelet/kuberuntime/kuberuntime_manager.go, around the network plugin's error.
    entry(Network, &["failed to assign an ip", "no ip addresses available", "failed to allocate"], "no free IP address",
        "The network plugin has no address for the pod. Check the node's range or subnet, and the plugin's own pod on that node."),
    entry(Network, &[], "sandbox cannot be created",
        "The fault is on the node, and mostly in its network plugin. Look at the plugin's own pod there, and at the kubelet's log."),
    // pkg/kubelet/kuberuntime/util/util.go, PodSandboxChanged.
    entry(Sandbox, &[], "sandbox was lost",
        "Look at the node, and not at the app's log: the node or its runtime restarted, or, if it goes on, the kubelet and the runtime may use different cgroup drivers."),

    // pkg/kubelet/images/image_manager.go
    entry(Pull, &["pull policy of never", "errimageneverpull"], "image is not on the node",
        "The pod may not pull, and the image is not on its node. Load it there, or change imagePullPolicy."),
    entry(Pull, &["invalid reference format", "invalidimagename", "default image tag"], "image name is not valid",
        "The image's name is not valid. Look for capitals, spaces, or a variable that was not filled in."),
    // containerd, CRI-O and Docker, and the error codes of the OCI distribution specification.
    entry(Pull, &["toomanyrequests", "too many requests"], "registry's rate limit",
        "The registry limits how often you may pull. Log in with an imagePullSecret, or use a mirror."),
    entry(Pull, &["no match for platform", "no matching manifest"], "image is for another CPU",
        "The image was not built for this node's CPU architecture. Build it for that one, or use a nodeSelector.")
        .see(ARCHITECTURES),
    entry(Pull, &["x509:", "http response to https client"], "registry is not trusted",
        "The node does not trust the registry's certificate, or the registry has none. That is set in the node's container runtime."),
    entry(Pull, &["denied", "unauthorized", "forbidden", "authorization failed", "failed to authorize", "no basic auth"], "pull is denied",
        "The registry refuses: the image is private, or its name is wrong. Check the name, and the pod's imagePullSecrets."),
    entry(Pull, &["not found", "manifest unknown"], "image is not found",
        "The registry has no such image or tag. Check the spelling, and that it was pushed."),
    entry(Pull, &["no space left"], "node's disk is full",
        "The node has no room for the image. Free some of its disk."),
    entry(Pull, &["no such host", "timeout", "deadline exceeded", "connection refused", "dial tcp"], "registry is out of reach",
        "The node cannot reach the registry. Check the registry's name, and the node's DNS, proxy and firewall."),
    entry(Pull, &[], "failed pull",
        "This is mostly a wrong name or tag, a missing imagePullSecret, or a registry that the node cannot reach."),

    // pkg/scheduler/framework/types.go, with the reasons of the scheduler's plugins.
    entry(Scheduling, &["persistentvolumeclaim"], "volume claim is not bound",
        "Its volume claim is missing or has no volume. Look at the claim's events, and at its storage class.")
        .see("describe pvc"),
    entry(Scheduling, &["insufficient"], "no node has room",
        "No node that it may use has that much free. Lower the pod's requests, or add a node."),
    entry(Scheduling, &[], "no node fits",
        "The message counts the nodes that each rule shuts out. Compare the pod's selectors and tolerations with the nodes."),

    // pkg/kubelet/eviction/helpers.go
    entry(Eviction, &["low on resource: memory", "memorypressure"], "node is short of memory",
        "The node ran short of memory, and evicts first the pods that use more than they request. Raise the pod's memory request."),
    entry(Eviction, &["low on resource", "diskpressure"], "node is short of disk",
        "The node ran short of disk or of another resource. Find what fills it: logs, images or emptyDir volumes."),
    entry(Eviction, &["ephemeral", "emptydir"], "disk limit",
        "The pod wrote more to the node's disk than its limit allows. Raise that limit, or write less."),
    // pkg/kubelet/active_deadline.go
    entry(Eviction, &["longer than the specified deadline"], "pod's deadline",
        "The pod ran for longer than its own activeDeadlineSeconds."),
    // pkg/kubelet/nodeshutdown/nodeshutdown_manager.go, and the node lifecycle controller.
    entry(Eviction, &["node shutdown", "shutting down", "node is not ready"], "node went down",
        "Its node went down or stopped reporting. Look at the node, and not at the app's log."),
    entry(Eviction, &[], "evicted",
        "Its node stopped or refused it, mostly for lack of memory or disk."),

    // runc, which passes on the errors of execve(2) and mount(2).
    entry(Start, &["exec format error"], "built for another CPU", WRONG_FORMAT).see(ARCHITECTURES),
    entry(Start, &["not a directory", "error mounting"], "mount does not fit",
        "A mount does not fit the image: mostly a file is mounted onto a folder, or the reverse. Check mountPath and subPath."),
    entry(Start, &["executable file*not found", "exec*no such file or directory"], "command is not found",
        "That command is not in the image. Check the container's command and args, and the image's entrypoint."),
    entry(Start, &["exec*permission denied"], "command may not be run",
        "That file is not executable for the container's user. Check its mode in the image, and runAsUser."),
    entry(Start, &["oom-killed", "memory limit too low"], "memory limit is too low",
        "The memory limit is too low even to start. Check its unit: 128m is a fraction of a byte, and 128Mi is meant."),
    // containerd
    entry(Start, &["no command specified"], "no command",
        "Neither the image nor the pod names a command to run."),
    entry(Start, &[], "cannot be started",
        "The app never ran, so it has no log. Check the container's command, mounts and securityContext."),
    // pkg/kubelet/kuberuntime/kuberuntime_container.go, startContainer.
    entry(Hook, &[], "postStart hook fails",
        "A failed postStart hook has the container killed. The hook starts together with the app, so it must wait for whatever it needs."),

    // The kernel's OOM killer, as the runtime reports it.
    entry(Memory, &["after a long run"], "out of memory",
        "After so long a run that is mostly a leak, and a higher limit only delays the kill."),
    entry(Memory, &["with no limit"], "out of memory",
        "Give it a memory request that covers what it uses."),
    entry(Memory, &[], "out of memory",
        "Raise the limit, or make the app use less."),

    // execve(2): ENOEXEC and ENOENT, as runc prints them.
    entry(Log, &["exec format error"], "built for another CPU", WRONG_FORMAT).see(ARCHITECTURES),
    entry(Log, &["exec /*: no such file or directory", "exec ./*: no such file or directory", "exec user process caused*no such file"], "program cannot be loaded",
        "The program, or what it needs to run, is missing: mostly a script with Windows line ends, or a program that was built for another C library."),
    // ld.so(8)
    entry(Log, &["error while loading shared libraries", "error loading shared library"], "library is missing",
        "The program needs a library that is not in the image."),
    // The shell's words for SIGILL, and glibc's check of the CPU.
    entry(Log, &["illegal instruction", "cpu does not support x86-64"], "CPU lacks an instruction",
        "The program uses an instruction that this node's CPU lacks, such as AVX. Use another build, or another node."),
    // The JVM and Node.js.
    entry(Log, &["outofmemoryerror: java heap space", "javascript heap out of memory"], "app's heap is full",
        "The app's own heap is full, which is not the container's memory limit. Raise the heap's size, or look for a leak."),
    // write(2): ENOSPC.
    entry(Log, &["no space left on device"], "disk is full",
        "A volume or the node's disk is full, or has no inodes left."),

    // A container that exits with 0 is restarted under restartPolicy Always.
    entry(Exit, &["exit code 0"], "finishes and exits",
        "Kubernetes restarts it all the same: a server must stay in the foreground, and a task that ends belongs in a Job."),
    // POSIX, Shell Command Language, 2.8.2.
    entry(Exit, &["exit code 126"], "command may not be run",
        "A shell gives that code when a command is not executable. Check the file's mode in the image."),
    entry(Exit, &["exit code 127"], "command is not found",
        "A shell gives that code when a command or a library is not found. The log names it."),
    // signal(7): the code is 128 and the signal's number.
    entry(Exit, &["exit code 132"], "SIGILL",
        "That is SIGILL: the program uses an instruction that this node's CPU lacks, such as AVX. Use another build, or another node."),
    entry(Exit, &["exit code 134"], "SIGABRT",
        "That is SIGABRT: the program aborted itself, and mostly logs why just before."),
    entry(Exit, &["exit code 135"], "SIGBUS",
        "That is SIGBUS: memory that the program had mapped was not there. Check the size of /dev/shm, and huge pages."),
    entry(Exit, &["exit code 136"], "SIGFPE",
        "That is SIGFPE: an error in arithmetic, such as a division by zero."),
    entry(Exit, &["exit code 139"], "SIGSEGV",
        "That is SIGSEGV, a segmentation fault: a bug in the program, or a library that does not fit it."),
];

const ARCHITECTURES: &str = "get nodes -L kubernetes.io/arch";
const WRONG_FORMAT: &str = "The image was built for another CPU architecture than the node's, \
                            such as arm64 for amd64. If the file is a script, it lacks its #! line.";
