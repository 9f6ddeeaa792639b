// Command kubelet-sim runs Kubernetes' own kubelet and workload controllers, as libraries, against
// scripted containers on Go's virtual clock (the faketime build tag), and records what they do.
//
//	kubelet-sim EXPERIMENT.json RECORDS.jsonl
package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/kubelet/apis/config"
)

func main() {
	if len(os.Args) != 3 {
		panic("usage: kubelet-sim EXPERIMENT.json RECORDS.jsonl")
	}
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400)
	time.Sleep(time.Until(time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC))) // The virtual clock starts in 2009.
	if os.Getenv("KUBELET_LOG") == "" {
		klog.SetLogger(logr.Discard())
	}
	var e Experiment
	check(json.Unmarshal(must(os.ReadFile(os.Args[1])), &e))
	j := &journal{out: bufio.NewWriter(must(os.Create(os.Args[2]))), instances: map[string]*instance{}}
	defer j.flush()
	settings, err := kubeletConfig(&e)
	if err != nil {
		check(json.NewEncoder(j.out).Encode(record{"kind": "refused", "message": err.Error()}))
	} else if len(e.Cases) > 0 {
		conduct(withRelistDelay(context.Background()), &e, settings, j)
	}
}

func conduct(ctx context.Context, e *Experiment, settings *config.KubeletConfiguration, j *journal) {
	dir := must(os.MkdirTemp("", "kubelet-sim"))
	defer os.RemoveAll(dir)
	scheduler := &scheduler{journal: j}
	server := newAPIServer(scheduler.admit, admitUpdate)
	tools := newDeployTools(server, j)
	server.observer = func(verb string, o *object) {
		observe(j, verb, o)
		tools.judge(ctx, o)
	}
	client := (&link{server: server}).client()
	startControllers(ctx, client, e)

	sleepUpTo(10) // So that the node's timers have any phase against the controllers'.
	node := newHost(firstNode, dir, j, e.Latency)
	kubelet := startKubelet(ctx, settings, server, node)
	if e.NodeLostAt > 0 {
		// It takes the replacements. Besides, no pod is evicted while all nodes are down.
		time.Sleep(time.Minute)
		startKubelet(ctx, settings, server, newHost(spareNode, dir, j, e.Latency))
	}
	for n := 1; n < e.Nodes; n++ {
		sleepUpTo(3)
		startKubelet(ctx, settings, server, newHost(fmt.Sprint(firstNode, "-", n), dir, j, e.Latency))
	}
	time.Sleep(5 * time.Minute) // A kubelet younger than a probe's period delays its first tick at random.
	sleepUpTo(500)              // In this time the relist drifts once around the sync loop's ticker.

	window := cmp.Or(e.CreatedWithin, 60)
	if e.KubeletRestartedAt > 0 || e.NodeLostAt > 0 {
		window = 1
	}
	at(e.KubeletRestartedAt, window/2, func() {
		kubelet.cut()
		kubelet = startKubelet(ctx, settings, server, node)
	})
	at(e.NodeLostAt, window/2, func() {
		kubelet.cut()
		scheduler.nodeIsLost.Store(true)
	})
	var all sync.WaitGroup
	for i, c := range e.Cases {
		for copy := range max(c.Copies, 1) {
			all.Go(func() {
				sleepUpTo(window) // So that each copy meets the kubelet's timers at another phase.
				play(ctx, client, j, c, copy, fmt.Sprintf("case-%d-%d", i, copy))
			})
		}
	}
	all.Wait()
}

// play creates one copy of a case, and waits it out.
func play(ctx context.Context, client kubernetes.Interface, j *journal, c *Case, copy int, namespace string) {
	j.begin(namespace, c, copy)
	o := decode(c.Manifest)
	group := "/apis/" + o.GetAPIVersion()
	if o.GetAPIVersion() == "v1" {
		group = "/api/v1"
	}
	path := fmt.Sprintf("%s/namespaces/%s/%ss", group, namespace, strings.ToLower(o.GetKind()))
	if c.OldFor > 0 {
		markOld(o)
	}
	api := client.CoreV1().RESTClient()
	if err := api.Post().AbsPath(path).Body(must(o.MarshalJSON())).Do(ctx).Error(); err != nil {
		j.write(namespace, "refused", record{"message": err.Error()})
		return
	}
	j.write(namespace, "created", record{"unixSeconds": float64(time.Now().UnixMilli()) / 1000})
	if c.OldFor > 0 {
		time.Sleep(seconds(c.OldFor))
		check(api.Patch(types.StrategicMergePatchType).AbsPath(path, o.GetName()).Body([]byte(update)).Do(ctx).Error())
	}
	pods := client.CoreV1().Pods(namespace)
	at(c.DeletedAt, 0, func() {
		for _, p := range must(pods.List(ctx, metav1.ListOptions{})).Items {
			_ = pods.Delete(ctx, p.Name, metav1.DeleteOptions{}) // It may have just gone.
		}
	})
	at(c.FixedAt, 0, func() {
		supplied := &v1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: missingConfig}}
		must(client.CoreV1().ConfigMaps(namespace).Create(ctx, supplied, metav1.CreateOptions{}))
	})
	for _, moment := range c.LookAt {
		at(moment, 0, func() { look(j, client, namespace) })
	}
	time.Sleep(seconds(c.Seconds))
}

// at acts at a moment on a clock that starts after the given delay. A moment of zero never comes.
func at(moment, delay float64, act func()) {
	if moment > 0 {
		time.AfterFunc(seconds(delay+moment), act)
	}
}

func sleepUpTo(most float64) { time.Sleep(seconds(rand.Float64() * most)) }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
