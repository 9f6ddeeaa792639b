package main

import (
	"net/http"
	"sync/atomic"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// link is a component's way to the rest of the cluster. A kubelet cannot be stopped, but once its
// link is cut, each of its calls waits for ever.
type link struct {
	server *apiServer
	isCut  atomic.Bool
}

func (l *link) cut() { l.isCut.Store(true) }

func (l *link) pass() {
	if l.isCut.Load() {
		select {}
	}
}

func (l *link) RoundTrip(request *http.Request) (*http.Response, error) {
	l.pass()
	return l.server.RoundTrip(request)
}

func (l *link) client() kubernetes.Interface { return clientThrough(l) }

func clientThrough(transport http.RoundTripper) kubernetes.Interface {
	return kubernetes.NewForConfigOrDie(&rest.Config{Host: hostname, Transport: transport, QPS: -1,
		ContentConfig: rest.ContentConfig{ContentType: "application/json"}})
}
