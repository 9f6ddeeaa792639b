package main

import (
	"context"
	"time"

	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/kubernetes/pkg/controller/cronjob"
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
	}
	if kinds["Deployment"] || kinds["ReplicaSet"] {
		go must(deployment.NewDeploymentController(ctx, apps.Deployments(), apps.ReplicaSets(), pods, client)).Run(ctx, workers)
		go replicaset.NewReplicaSetController(ctx, apps.ReplicaSets(), pods, client, replicaset.BurstReplicas).Run(ctx, workers)
	}
	if kinds["StatefulSet"] {
		claims := f.Core().V1().PersistentVolumeClaims()
		go statefulset.NewStatefulSetController(ctx, pods, apps.StatefulSets(), claims, apps.ControllerRevisions(), client).Run(ctx, workers)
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
