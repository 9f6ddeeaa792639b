package main

import (
	"encoding/json"
	"math/rand/v2"
	"time"
)

// Experiment is the input: one kubelet's settings and the workloads that run on it.
type Experiment struct {
	FeatureGates            map[string]bool `json:"featureGates"`
	MaxRestartPeriodSeconds float64         `json:"maxRestartPeriodSeconds"`
	SyncFrequencySeconds    float64         `json:"syncFrequencySeconds"` // None: the default.
	Latency                 Latency         `json:"latency"`
	Cases                   []*Case         `json:"cases"`
	Nodes                   int             `json:"nodes"`         // For DaemonSets. None: one.
	CreatedWithin           float64         `json:"createdWithin"` // Each copy at random. None: a minute.

	// These strike the whole node, so all copies are then created within one second, and are this
	// old on average. One run has only one phase of the node's timers.
	KubeletRestartedAt float64 `json:"kubeletRestartedAt"`
	NodeLostAt         float64 `json:"nodeLostAt"`
}

// Latency is the mean time, in seconds, of each runtime call. Every call varies by half of it.
type Latency struct {
	Sandbox float64 `json:"sandbox"`
	Pull    float64 `json:"pull"`
	Create  float64 `json:"create"`
	Start   float64 `json:"start"`
	Exit    float64 `json:"exit"` // From a process's end until the runtime reports it.
}

// Case is one workload. Each copy gets its own namespace and its own clock, which starts at its
// creation, or at its update. A moment of zero never comes.
type Case struct {
	Name       string               `json:"name"`
	Manifest   json.RawMessage      `json:"manifest"`
	Containers map[string]Behaviour `json:"containers"`
	Copies     int                  `json:"copies"`
	Seconds    float64              `json:"seconds"`
	FirstPull  float64              `json:"firstPull"` // How long each pod takes to pull its image.
	BrokenAt   float64              `json:"brokenAt"`  // Runs that start before this are sound,
	FixedAt    float64              `json:"fixedAt"`   // and so are those that start from this on.
	DeletedAt  float64              `json:"deletedAt"`
	LookAt     []float64            `json:"lookAt"`
	OldFor     float64              `json:"oldFor"` // The case is an update of sound pods that are this old.
}

// Behaviour scripts a container's failing runs; process.go says what a sound run does. Times are
// seconds, and a negative time means never.
type Behaviour struct {
	Runs         []float64 `json:"runs"`  // The last one repeats. None: it stays up.
	Exits        []int32   `json:"exits"` // The last one repeats. None: 1.
	OutOfMemory  bool      `json:"outOfMemory"`
	HealthyAfter float64   `json:"healthyAfter"`
	HealthyUntil float64   `json:"healthyUntil"` // Zero: it stays healthy.
	ProbeHangs   bool      `json:"probeHangs"`
	FailureRate  *float64  `json:"failureRate"`  // None: every run fails.
	RunWhenFixed *float64  `json:"runWhenFixed"` // None: as long as a failing run.
	PostStart    float64   `json:"postStart"`    // For a hook that is no sleep action.
	PreStop      float64   `json:"preStop"`
	Shutdown     float64   `json:"shutdown"`
	Fails        string    `json:"fails"` // "pull", "config", "start" or "hook" (its postStart).
}

func nthOrLast[T any](items []T, n int, none T) T {
	if len(items) == 0 {
		return none
	}
	return items[min(n, len(items)-1)]
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// pause never takes zero time: real calls do not, and the kubelet compares timestamps strictly.
func pause(mean float64) { time.Sleep(seconds(max(mean, 0.001) * (0.5 + rand.Float64()))) }
