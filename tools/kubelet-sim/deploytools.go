package main

import (
	"context"

	helm "helm.sh/helm/v3/pkg/kube"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/kubectl/pkg/polymorphichelpers"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

// What a deploy tool makes of a workload.
const waiting, done, failed, unsupported = "waiting", "done", "failed", "unsupported"

// deployTools asks each tool's own code after every write. The real tools watch, or look every few seconds.
type deployTools struct {
	server  *apiServer
	journal *journal
	helm    helm.ReadyChecker
}

func newDeployTools(server *apiServer, j *journal) *deployTools {
	return &deployTools{server, j, helm.NewReadyChecker(clientThrough(locked{server}), nil)}
}

// judge records the verdicts on the workload that a write concerns. The server must be locked.
func (t *deployTools) judge(ctx context.Context, written *object) {
	workload := written
	switch written.GetKind() {
	case "Deployment", "StatefulSet", "DaemonSet":
	case "ReplicaSet": // Helm 3 reads the new one's status.
		owner := metav1.GetControllerOf(written)
		if owner == nil {
			return
		}
		workload = t.server.objects[address{"deployments", written.GetNamespace(), owner.Name}]
	default:
		return
	}
	t.journal.write(workload.GetNamespace(), "verdicts", record{
		"isOld":   hasOldTemplate(workload),
		"kubectl": kubectlVerdict(workload),
		"helm3":   t.helmVerdict(ctx, workload),
		"kstatus": kstatusVerdict(workload),
	})
}

func kubectlVerdict(workload *object) string {
	viewer := must(polymorphichelpers.StatusViewerFor(workload.GroupVersionKind().GroupKind()))
	_, isDone, err := viewer.Status(workload, 0)
	switch {
	case isDone && err != nil: // OnDelete.
		return unsupported
	case isDone:
		return done
	case err != nil:
		return failed
	}
	return waiting
}

func (t *deployTools) helmVerdict(ctx context.Context, workload *object) string {
	info := &resource.Info{Namespace: workload.GetNamespace(), Name: workload.GetName(), Object: workload}
	if must(t.helm.IsReady(ctx, info)) {
		return done
	}
	return waiting
}

func kstatusVerdict(workload *object) string {
	switch must(kstatus.Compute(workload)).Status {
	case kstatus.CurrentStatus:
		return done
	case kstatus.FailedStatus:
		return failed
	}
	return waiting
}
