package main

import (
	"context"
	"path/filepath"
	"reflect"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	events "k8s.io/client-go/tools/record"
	"k8s.io/component-base/metrics/legacyregistry"
	critest "k8s.io/cri-api/pkg/apis/testing"
	configv1 "k8s.io/kubelet/config/v1beta1"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/kubelet"
	"k8s.io/kubernetes/pkg/kubelet/apis/config"
	configscheme "k8s.io/kubernetes/pkg/kubelet/apis/config/scheme"
	"k8s.io/kubernetes/pkg/kubelet/apis/config/validation"
	cadvisortest "k8s.io/kubernetes/pkg/kubelet/cadvisor/testing"
	"k8s.io/kubernetes/pkg/kubelet/cm"
	containertest "k8s.io/kubernetes/pkg/kubelet/container/testing"
	kubeletutil "k8s.io/kubernetes/pkg/kubelet/util"
	"k8s.io/kubernetes/pkg/util/oom"
	"k8s.io/kubernetes/pkg/volume/util/hostutil"
	"k8s.io/kubernetes/pkg/volume/util/subpath"
	"k8s.io/mount-utils"

	utilfeature "k8s.io/apiserver/pkg/util/feature"
)

const (
	firstNode = "node"
	spareNode = "spare"
	hostname  = "127.0.0.1" // A name would be looked up in DNS.
)

// kubeletConfig defaults and validates the experiment's settings as a kubelet does at start-up.
func kubeletConfig(e *Experiment) (*config.KubeletConfiguration, error) {
	written := &configv1.KubeletConfiguration{FeatureGates: e.FeatureGates}
	written.SyncFrequency.Duration = seconds(e.SyncFrequencySeconds)
	if e.MaxRestartPeriodSeconds != 0 {
		written.CrashLoopBackOff.MaxContainerRestartPeriod = &metav1.Duration{Duration: seconds(e.MaxRestartPeriodSeconds)}
	}
	if err := utilfeature.DefaultMutableFeatureGate.SetFromMap(e.FeatureGates); err != nil {
		return nil, err
	}
	scheme, _, err := configscheme.NewSchemeAndCodecs()
	check(err)
	scheme.Default(written)
	c := &config.KubeletConfiguration{}
	check(scheme.Convert(written, c, nil))
	c.FailCgroupV1 = false
	if err := validation.ValidateKubeletConfiguration(c, utilfeature.DefaultFeatureGate); err != nil {
		return nil, err
	}
	// Nothing that manages the host, and no limit that would let one case slow another.
	c.MakeIPTablesUtilChains, c.CgroupsPerQOS, c.LocalStorageCapacityIsolation = false, false, false
	c.EnforceNodeAllocatable, c.EvictionHard, c.ResolverConfig = nil, nil, ""
	c.ImageGCHighThresholdPercent, c.ContainerLogMaxSize = 100, "-1"
	c.MaxPods, c.RegistryPullQPS, c.SerializeImagePulls, c.MaxParallelImagePulls = 10000, 0, false, nil
	c.ClusterDNS = []string{hostname}
	return c, nil
}

// startKubelet runs the kubelet's own sync loop, pod workers, PLEG, probers and status manager.
// All that would touch the host is one of Kubernetes' own fakes, and no server is started.
func startKubelet(ctx context.Context, c *config.KubeletConfiguration, server *apiServer, h *host) *link {
	l := &link{server: server}
	client := l.client()
	broadcaster := events.NewBroadcaster()
	broadcaster.StartRecordingToSink(&corev1.EventSinkImpl{Interface: client.CoreV1().Events("")})
	deps := &kubelet.Dependencies{
		KubeClient: client, HeartbeatClient: client,
		RemoteRuntimeService:     scriptedRuntime{h, l},
		RemoteImageService:       scriptedImages{critest.NewFakeImageService(), h, l},
		CAdvisorInterface:        &cadvisortest.Fake{NodeName: h.name},
		ContainerManager:         cm.NewStubContainerManager(),
		OSInterface:              &containertest.FakeOS{},
		OOMAdjuster:              oom.NewFakeOOMAdjuster(),
		Mounter:                  &mount.FakeMounter{},
		Subpather:                &subpath.FakeSubpath{},
		HostUtil:                 hostutil.NewFakeHostUtil(nil),
		PodStartupLatencyTracker: kubeletutil.NewPodStartupLatencyTracker(),
		Recorder:                 &events.FakeRecorder{},
	}
	// Only a FakeRecorder keeps the constructor from opening /dev/kmsg. It asks for a tracer right
	// after that check, and before it hands the recorder on, so the real one goes in then.
	deps.TracerProvider = onTracer{noop.NewTracerProvider(), func() {
		deps.Recorder = broadcaster.NewRecorder(legacyscheme.Scheme, v1.EventSource{Component: "kubelet", Host: h.name})
	}}
	kubelet.ContainerLogsDir = filepath.Dir(h.dir)
	forgetMetrics()
	k := must(newKubelet(ctx, c, deps, types.NodeName(h.name), filepath.Join(h.dir, "root"), filepath.Join(h.dir, "logs")))
	run(ctx, k, deps)
	return l
}

// forgetMetrics empties both global registries, which would refuse a second kubelet's collectors.
func forgetMetrics() {
	prometheus.DefaultRegisterer = prometheus.NewRegistry()
	inner := reflect.ValueOf(legacyregistry.DefaultGatherer).Elem().FieldByName("PromRegistry")
	inner.Set(reflect.ValueOf(prometheus.NewRegistry()))
}

type onTracer struct {
	trace.TracerProvider
	then func()
}

func (o onTracer) Tracer(name string, options ...trace.TracerOption) trace.Tracer {
	o.then()
	return o.TracerProvider.Tracer(name, options...)
}
