//go:build k134

package main

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/kubernetes/pkg/controller/job"
	"k8s.io/kubernetes/pkg/kubelet"
	"k8s.io/kubernetes/pkg/kubelet/apis/config"
	kubeletconfig "k8s.io/kubernetes/pkg/kubelet/config"
	kubeletutil "k8s.io/kubernetes/pkg/kubelet/util"
)

func newKubelet(ctx context.Context, c *config.KubeletConfiguration, deps *kubelet.Dependencies, nodeName types.NodeName, root, logs string) (*kubelet.Kubelet, error) {
	deps.NodeStartupLatencyTracker = kubeletutil.NewNodeStartupLatencyTracker()
	return kubelet.NewMainKubelet(ctx, c, deps, &kubeletconfig.ContainerRuntimeOptions{}, hostname, nodeName, nil, "", "", root, root, logs,
		"", "", true, nil, nil, "", false, true, metav1.Duration{}, 1, -1, nil, 0, false)
}

func run(_ context.Context, k *kubelet.Kubelet, deps *kubelet.Dependencies) {
	k.StartGarbageCollection()
	go k.Run(deps.PodConfig.Updates())
}

func newJobController(ctx context.Context, client kubernetes.Interface, f informers.SharedInformerFactory) (*job.Controller, error) {
	return job.NewController(ctx, f.Core().V1().Pods(), f.Batch().V1().Jobs(), client)
}
