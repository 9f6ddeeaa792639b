package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	cri "k8s.io/cri-api/pkg/apis/runtime/v1"
	critest "k8s.io/cri-api/pkg/apis/testing"
	remote "k8s.io/cri-client/pkg"
	"k8s.io/kubelet/pkg/types"
	"k8s.io/utils/exec"
)

// host is what outlives a kubelet on its node: containers whose processes are timers, and images.
// Nothing is ever executed.
type host struct {
	*critest.FakeRuntimeService
	name      string
	dir       string
	journal   *journal
	latency   Latency
	processes map[string]*process
	pulled    sync.Map
}

func newHost(name, dir string, j *journal, latency Latency) *host {
	fake := critest.NewFakeRuntimeService()
	fake.FakeStatus = &cri.RuntimeStatus{Conditions: []*cri.RuntimeCondition{
		{Type: cri.RuntimeReady, Status: true}, {Type: cri.NetworkReady, Status: true},
	}}
	return &host{FakeRuntimeService: fake, name: name, dir: filepath.Join(dir, name), journal: j,
		latency: latency, processes: map[string]*process{}}
}

// scriptedRuntime is one kubelet's connection to its host's container runtime.
type scriptedRuntime struct {
	*host
	*link
}

func (r scriptedRuntime) ListContainers(ctx context.Context, filter *cri.ContainerFilter) ([]*cri.Container, error) {
	r.pass()
	if filter.GetLabelSelector() == nil && filter.GetPodSandboxId() == "" {
		pause(0.002) // A relist takes time, so its phase drifts.
	}
	r.Lock()
	r.Called = r.Called[:0]
	r.Unlock()
	return r.FakeRuntimeService.ListContainers(ctx, filter)
}

func (r scriptedRuntime) RunPodSandbox(ctx context.Context, config *cri.PodSandboxConfig, handler string) (string, error) {
	r.pass()
	pause(r.latency.Sandbox)
	return r.FakeRuntimeService.RunPodSandbox(ctx, config, handler)
}

func (r scriptedRuntime) StopPodSandbox(ctx context.Context, id string) error {
	r.pass()
	return r.FakeRuntimeService.StopPodSandbox(ctx, id)
}

func (r scriptedRuntime) CreateContainer(ctx context.Context, sandbox string, config *cri.ContainerConfig, pod *cri.PodSandboxConfig) (string, error) {
	r.pass()
	pause(r.latency.Create)
	// The kubelet recovers the restart count of a removed container from the names of its logs.
	log := filepath.Join(pod.LogDirectory, config.LogPath)
	check(os.MkdirAll(filepath.Dir(log), 0o700))
	check(os.WriteFile(log, nil, 0o600))
	return r.FakeRuntimeService.CreateContainer(ctx, sandbox, config, pod)
}

func (r scriptedRuntime) StartContainer(_ context.Context, id string) error {
	r.pass()
	pause(r.latency.Start)
	r.Lock()
	defer r.Unlock()
	c := r.Containers[id]
	if c == nil {
		return fmt.Errorf("container %s not found", id)
	}
	in := r.journal.instance(c.Labels[types.KubernetesPodNamespaceLabel])
	sandbox := r.Sandboxes[c.SandboxID]
	isOld := sandbox != nil && isMarkedOld(sandbox.Annotations)
	p := &process{in.Containers[c.Metadata.Name], in.nextRun(c.Metadata.Name, isOld), in, make(chan struct{})}
	r.note(c, "start", record{})
	if p.failsToStart {
		c.State, c.FinishedAt = cri.ContainerState_CONTAINER_EXITED, time.Now().UnixNano()
		c.ExitCode, c.Reason = 128, "StartError"
		return errors.New("executable file not found in $PATH")
	}
	r.processes[id] = p
	c.State, c.StartedAt = cri.ContainerState_CONTAINER_RUNNING, time.Now().UnixNano()
	if p.endsAt < never {
		r.exitAfter(p.endsAt-in.age(), id, p.ending)
	}
	return nil
}

func (h *host) exitAfter(delay float64, id string, how ending) {
	time.AfterFunc(max(seconds(delay), time.Millisecond), func() {
		finished := time.Now().UnixNano()
		pause(h.latency.Exit)
		h.Lock()
		defer h.Unlock()
		c, p := h.Containers[id], h.processes[id]
		if p == nil {
			return
		}
		delete(h.processes, id)
		close(p.exited)
		if c != nil {
			c.State, c.FinishedAt = cri.ContainerState_CONTAINER_EXITED, finished
			c.ExitCode, c.Reason = how.code, how.reason
			h.note(c, "exit", record{"code": how.code})
		}
	})
}

// StopContainer sends SIGTERM, and SIGKILL after the grace period if the caller still waits.
func (r scriptedRuntime) StopContainer(ctx context.Context, id string, grace int64) error {
	r.pass()
	p := r.process(id)
	if p == nil {
		return nil
	}
	if p.Shutdown >= 0 {
		r.exitAfter(p.Shutdown, id, exitCode(143))
	}
	select {
	case <-p.exited:
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Duration(grace) * time.Second):
		r.pass()
		r.exitAfter(0, id, exitCode(137))
		<-p.exited
	}
	return nil
}

// ExecSync answers every probe, and every hook but a sleep: admission has turned them all into execs.
func (r scriptedRuntime) ExecSync(_ context.Context, id string, command []string, timeout time.Duration) ([]byte, []byte, error) {
	r.pass()
	pause(0.002)
	p := r.process(id)
	if p == nil || p.owner.age() >= p.endsAt { // The runtime may not have reported its end yet.
		return nil, nil, errors.New("container is in CONTAINER_EXITED state")
	}
	if takes, isHook := map[string]float64{postStart: p.PostStart, preStop: p.PreStop}[command[0]]; isHook {
		if p.endsWithin(seconds(takes)) {
			return nil, nil, exec.CodeExitError{Err: errors.New("exit status 137"), Code: 137}
		}
		if command[0] == postStart && p.hookFails {
			return nil, nil, exec.CodeExitError{Err: errors.New("exit status 1"), Code: 1}
		}
		return nil, nil, nil
	}
	switch {
	case p.healthy(p.owner.age()):
		return nil, nil, nil
	case p.ProbeHangs:
		time.Sleep(timeout)
		return nil, nil, fmt.Errorf("%w after %s", remote.ErrCommandTimedOut, timeout)
	}
	return []byte("not healthy"), nil, exec.CodeExitError{Err: errors.New("exit status 1"), Code: 1}
}

func (h *host) process(id string) *process {
	h.Lock()
	defer h.Unlock()
	return h.processes[id]
}

func (h *host) note(c *critest.FakeContainer, kind string, fields record) {
	fields["pod"], fields["container"], fields["attempt"] = c.Labels[types.KubernetesPodNameLabel], c.Metadata.Name, c.Metadata.Attempt
	h.journal.write(c.Labels[types.KubernetesPodNamespaceLabel], kind, fields)
}
