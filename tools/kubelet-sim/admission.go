package main

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	_ "k8s.io/kubernetes/pkg/apis/apps/install"
	_ "k8s.io/kubernetes/pkg/apis/batch/install"
	_ "k8s.io/kubernetes/pkg/apis/core/install"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"
	probes "k8s.io/kubernetes/pkg/probe"
	"k8s.io/kubernetes/pkg/registry/apps/daemonset"
	"k8s.io/kubernetes/pkg/registry/apps/deployment"
	"k8s.io/kubernetes/pkg/registry/apps/replicaset"
	"k8s.io/kubernetes/pkg/registry/apps/statefulset"
	"k8s.io/kubernetes/pkg/registry/batch/cronjob"
	"k8s.io/kubernetes/pkg/registry/batch/job"
	"k8s.io/kubernetes/pkg/registry/core/pod"
	"k8s.io/kubernetes/plugin/pkg/admission/defaulttolerationseconds"
)

var strategies = map[string]rest.RESTCreateUpdateStrategy{
	"Pod": pod.Strategy, "Job": job.Strategy, "CronJob": cronjob.Strategy, "DaemonSet": daemonset.Strategy,
	"Deployment": deployment.Strategy, "ReplicaSet": replicaset.Strategy, "StatefulSet": statefulset.Strategy,
}

// The commands of the hooks, and the ConfigMap that a container may lack.
const postStart, preStop, missingConfig = "post-start", "pre-stop", "missing"

// scheduler puts a DaemonSet's pod where it asks, and any other on the first node, until that is lost.
type scheduler struct {
	journal    *journal
	nodeIsLost atomic.Bool
}

// admit defaults and validates a new object with the API server's own code, and schedules a pod.
func (s *scheduler) admit(o *object) error {
	if o.GetName() == "" {
		o.SetName(names.SimpleNameGenerator.GenerateName(o.GetGenerateName()))
	}
	o.SetUID(uuid.NewUUID())
	if o.GetKind() == "Event" { // It is named after its time, which on the virtual clock is not unique.
		o.SetName(fmt.Sprint(o.GetName(), ".", o.GetUID()))
	}
	o.SetCreationTimestamp(metav1.Now())
	strategy, kind := strategies[o.GetKind()], o.GroupVersionKind()
	if strategy == nil {
		return nil
	}
	internal, err := toInternal(o)
	if err != nil {
		return err
	}
	ctx := requestAbout(o)
	resource := kind.GroupVersion().WithResource(strings.ToLower(kind.Kind) + "s")
	creation := admission.NewAttributesRecord(internal, nil, kind, o.GetNamespace(), o.GetName(), resource, "", admission.Create, nil, false, nil)
	tolerations := defaulttolerationseconds.NewDefaultTolerationSeconds()
	if plugin, ok := any(tolerations).(interface{ InspectFeatureGates(featuregate.FeatureGate) }); ok {
		plugin.InspectFeatureGates(utilfeature.DefaultFeatureGate)
	}
	check(tolerations.Admit(ctx, creation, nil))
	if err := rest.BeforeCreate(strategy, ctx, internal); err != nil {
		return err
	}
	typed := must(legacyscheme.Scheme.ConvertToVersion(internal, kind.GroupVersion()))
	if p, ok := typed.(*v1.Pod); ok {
		p.Spec.NodeName = s.nodeFor(p)
		script(s.journal.instance(p.Namespace), p)
	}
	o.Object = must(runtime.DefaultUnstructuredConverter.ToUnstructured(typed))
	return nil
}

func (s *scheduler) nodeFor(p *v1.Pod) string {
	if owner := metav1.GetControllerOf(p); owner != nil && owner.Kind == "DaemonSet" {
		return must(daemonutil.GetTargetNodeName(p))
	}
	if s.nodeIsLost.Load() {
		return spareNode
	}
	return firstNode
}

// admitUpdate runs the API server's update strategy on a workload, which counts its generations.
func admitUpdate(sent, old *object) error {
	strategy := strategies[sent.GetKind()]
	if strategy == nil || sent.GetKind() == "Pod" { // Only a pod's metadata is ever changed.
		return nil
	}
	internal, err := toInternal(sent)
	if err != nil {
		return err
	}
	if err := rest.BeforeUpdate(strategy, requestAbout(sent), internal, must(toInternal(old))); err != nil {
		return err
	}
	typed := must(legacyscheme.Scheme.ConvertToVersion(internal, sent.GroupVersionKind().GroupVersion()))
	sent.Object = must(runtime.DefaultUnstructuredConverter.ToUnstructured(typed))
	return nil
}

// toInternal also fills in the defaults.
func toInternal(o *object) (runtime.Object, error) {
	return runtime.Decode(legacyscheme.Codecs.UniversalDecoder(), must(o.MarshalJSON()))
}

func requestAbout(o *object) context.Context {
	kind := o.GroupVersionKind()
	return request.WithRequestInfo(request.WithNamespace(context.Background(), o.GetNamespace()),
		&request.RequestInfo{APIGroup: kind.Group, APIVersion: kind.Version})
}

// script keeps a pod's timing and drops whatever would make the kubelet touch the host or a network.
func script(in *instance, p *v1.Pod) {
	p.Spec.Volumes, p.Spec.HostNetwork = nil, false
	p.Spec.NodeSelector, p.Spec.Affinity, p.Spec.SecurityContext = nil, nil, &v1.PodSecurityContext{}
	for i := range p.Spec.InitContainers {
		c := &p.Spec.InitContainers[i]
		scriptContainer(in, p, c)
		in.assign(role{spec: *c, isInit: c.RestartPolicy == nil || *c.RestartPolicy != v1.ContainerRestartPolicyAlways})
	}
	owner := metav1.GetControllerOf(p)
	for i := range p.Spec.Containers {
		c := &p.Spec.Containers[i]
		scriptContainer(in, p, c)
		in.assign(role{spec: *c, isTask: owner != nil && owner.Kind == "Job"})
	}
}

func scriptContainer(in *instance, p *v1.Pod, c *v1.Container) {
	for _, probe := range []*v1.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
		if probe != nil && !lacksPort(c, probe) {
			probe.ProbeHandler = v1.ProbeHandler{Exec: &v1.ExecAction{Command: []string{"check"}}}
		}
	}
	c.VolumeMounts, c.VolumeDevices, c.Env, c.EnvFrom, c.Ports = nil, nil, nil, nil, nil
	c.Resources, c.SecurityContext = v1.ResourceRequirements{}, nil
	if c.Lifecycle != nil {
		for command, hook := range map[string]*v1.LifecycleHandler{postStart: c.Lifecycle.PostStart, preStop: c.Lifecycle.PreStop} {
			if hook != nil && hook.Sleep == nil {
				*hook = v1.LifecycleHandler{Exec: &v1.ExecAction{Command: []string{command}}}
			}
		}
	}
	if isMarkedOld(p.Annotations) {
		return
	}
	if in.FirstPull > 0 {
		c.Image = fmt.Sprintf("%s%s:%s", slowImage, p.Namespace, p.UID)
	}
	switch in.Containers[c.Name].Fails {
	case "pull":
		c.Image = fmt.Sprintf("%s%s:%s", missingImage, c.Name, p.Namespace)
	case "config":
		c.EnvFrom = []v1.EnvFromSource{{ConfigMapRef: &v1.ConfigMapEnvSource{LocalObjectReference: v1.LocalObjectReference{Name: missingConfig}}}}
	}
}

// lacksPort says whether the kubelet gives up on an HTTP probe before it opens a socket.
func lacksPort(c *v1.Container, probe *v1.Probe) bool {
	if probe.HTTPGet == nil {
		return false
	}
	_, err := probes.ResolveContainerPort(probe.HTTPGet.Port, c)
	return err != nil
}
