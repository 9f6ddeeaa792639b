package main

import (
	"context"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/kubernetes/pkg/controller/cronjob"
	"k8s.io/kubernetes/pkg/controller/daemon"
	"k8s.io/kubernetes/pkg/controller/deployment"
	"k8s.io/kubernetes/pkg/controller/nodelifecycle"
	"k8s.io/kubernetes/pkg/controller/replicaset"
	"k8s.io/kubernetes/pkg/controller/statefulset"
	"k8s.io/kubernetes/pkg/controller/tainteviction"
)

// startControllers runs only those that the experiment needs, since each one costs time.
func startControllers(ctx context.Context, client kubernetes.Interface, e *Experiment) {
	const workers = 20
	kinds := map[string]bool{}
	for _, c := range e.Cases {
		kinds[decode(c.Manifest).GetKind()] = true
	}
	f := informers.NewSharedInformerFactory(client, 0)
	apps, pods, nodes := f.Apps().V1(), f.Core().V1().Pods(), f.Core().V1().Nodes()
	if kinds["Job"] || kinds["CronJob"] {
		go must(newJobController(ctx, client, f)).Run(ctx, workers)
	}
	if kinds["CronJob"] {
		go must(cronjob.NewControllerV2(ctx, f.Batch().V1().Jobs(), f.Batch().V1().CronJobs(), client)).Run(ctx, workers)
		collectPodsOfDeletedJobs(ctx, client, f)
	}
	if kinds["Deployment"] || kinds["ReplicaSet"] {
		go must(deployment.NewDeploymentController(ctx, apps.Deployments(), apps.ReplicaSets(), pods, client)).Run(ctx, workers)
		go replicaset.NewReplicaSetController(ctx, apps.ReplicaSets(), pods, client, replicaset.BurstReplicas).Run(ctx, workers)
	}
	if kinds["StatefulSet"] {
		claims := f.Core().V1().PersistentVolumeClaims()
		go statefulset.NewStatefulSetController(ctx, pods, apps.StatefulSets(), claims, apps.ControllerRevisions(), client).Run(ctx, workers)
	}
	if kinds["DaemonSet"] {
		failedPods := flowcontrol.NewBackOff(time.Second, 15*time.Minute) // As in kube-controller-manager.
		go must(daemon.NewDaemonSetsController(ctx, apps.DaemonSets(), apps.ControllerRevisions(), pods, nodes, client, failedPods)).Run(ctx, workers)
	}
	if e.NodeLostAt > 0 {
		// The defaults of kube-controller-manager.
		const monitorPeriod, startupGrace, monitorGrace = 5 * time.Second, time.Minute, 50 * time.Second
		const evictionRate, secondaryRate, largeCluster, unhealthyZone = 0.1, 0.01, 50, 0.55
		go must(nodelifecycle.NewNodeLifecycleController(ctx, f.Coordination().V1().Leases(), pods, nodes, apps.DaemonSets(), client,
			monitorPeriod, startupGrace, monitorGrace, evictionRate, secondaryRate, largeCluster, unhealthyZone)).Run(ctx)
		go must(tainteviction.New(ctx, client, pods, nodes, "taint-eviction-controller")).Run(ctx)
	}
	f.Start(ctx.Done())
}

// collectPodsOfDeletedJobs stands in for the garbage collector, which needs discovery. A CronJob
// deletes its Jobs with background propagation: the Job goes at once, and its pods after it.
func collectPodsOfDeletedJobs(ctx context.Context, client kubernetes.Interface, f informers.SharedInformerFactory) {
	pods := f.Core().V1().Pods().Lister()
	must(f.Batch().V1().Jobs().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{DeleteFunc: func(deleted any) {
		job := deleted.(*batchv1.Job)
		for _, p := range must(pods.Pods(job.Namespace).List(labels.Everything())) {
			if metav1.IsControlledBy(p, job) {
				_ = client.CoreV1().Pods(p.Namespace).Delete(ctx, p.Name, metav1.DeleteOptions{}) // It may have just gone.
			}
		}
	}}))
}
