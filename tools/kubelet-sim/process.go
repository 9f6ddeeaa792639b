package main

import (
	"math"
	"math/rand/v2"
	"time"

	v1 "k8s.io/api/core/v1"
)

var never = math.Inf(1)

// role is what a container's pod asks of it.
type role struct {
	spec   v1.Container
	isInit bool // It must succeed before the pod goes on.
	isTask bool // It is a Job's regular container.
}

// ending is how a run ends.
type ending struct {
	code   int32
	reason string
}

func exitCode(code int32) ending {
	if code == 0 {
		return ending{0, "Completed"}
	}
	return ending{code, "Error"}
}

// fate is all that one run will do unless it is killed. Times are on its copy's clock.
type fate struct {
	failsToStart bool
	hookFails    bool
	endsAt       float64
	ending       ending
	// Probes pass from the first of these to the second, and again from the third.
	healthyFrom, healthyUntil, healthyAgain float64
}

func (f fate) healthy(at float64) bool {
	return f.healthyFrom <= at && at < f.healthyUntil || at >= f.healthyAgain
}

// process is a run that is under way.
type process struct {
	Behaviour
	fate
	owner  *instance
	exited chan struct{}
}

// drawFate decides run n of a container, which starts now.
func drawFate(in *instance, r role, n int) fate {
	b, now := in.Containers[r.spec.Name], in.age()
	f := b.failing(now, n)
	switch spared := b.FailureRate != nil && rand.Float64() >= *b.FailureRate; {
	case now < in.BrokenAt:
		return b.sound(f, r, now).broken(f, r, in.BrokenAt).fixed(r, in)
	case spared || in.isFixed():
		return b.sound(f, r, now)
	}
	return f.fixed(r, in)
}

// oldFate is a run from before an update: it is healthy at once, and stays so.
func oldFate(r role, now float64) fate {
	return Behaviour{}.sound(fate{endsAt: never, healthyFrom: now}, r, now)
}

func (b Behaviour) failing(now float64, n int) fate {
	after := func(delay float64) float64 {
		if delay < 0 {
			return never
		}
		return now + delay
	}
	f := fate{
		failsToStart: b.Fails == "start",
		hookFails:    b.Fails == "hook",
		endsAt:       after(nthOrLast(b.Runs, n, -1)),
		ending:       exitCode(nthOrLast(b.Exits, n, 1)),
		healthyFrom:  after(b.HealthyAfter), healthyUntil: never, healthyAgain: never,
	}
	if b.HealthyUntil != 0 {
		f.healthyUntil = after(b.HealthyUntil)
	}
	if b.OutOfMemory {
		f.ending = ending{137, "OOMKilled"}
	}
	return f
}

// sound turns a failing run into one that does what its pod asks.
func (b Behaviour) sound(failing fate, r role, now float64) fate {
	f := fate{endsAt: never, ending: exitCode(0), healthyFrom: now, healthyUntil: never, healthyAgain: never}
	if failing.healthyFrom < never && failing.healthyFrom-now <= r.allowedWarmUp() {
		f.healthyFrom = failing.healthyFrom
	}
	switch {
	case r.isInit && failing.succeeds():
		f.endsAt = failing.endsAt
	case r.isInit:
		f.endsAt = now
	case r.isTask && b.RunWhenFixed != nil:
		f.endsAt = now + *b.RunWhenFixed
	case r.isTask:
		f.endsAt = failing.endsAt
	}
	return f
}

func (f fate) succeeds() bool { return f.endsAt < never && f.ending.code == 0 }

// broken makes a sound run fail at the given moment, in the way of a failing one.
func (f fate) broken(failing fate, r role, at float64) fate {
	switch {
	case f.endsAt <= at || (r.isInit || r.isTask) && failing.succeeds():
	case failing.endsAt < never:
		f.endsAt, f.ending = at, failing.ending
	case failing.healthyUntil < never || failing.healthyFrom > at || failing.healthyFrom != f.healthyFrom:
		f.healthyUntil = at
	}
	return f
}

// fixed lets the fix reach a run that nothing would ever end.
func (f fate) fixed(r role, in *instance) fate {
	switch {
	case in.FixedAt == 0 || f.endsAt < never:
	case r.isInit:
		f.endsAt, f.ending = in.FixedAt, exitCode(0)
	case r.spec.LivenessProbe != nil:
	case f.healthyUntil < never || f.healthyFrom == never && r.spec.StartupProbe == nil:
		f.healthyAgain = in.FixedAt
	}
	return f
}

// allowedWarmUp is the longest warm-up that no probe kills.
func (r role) allowedWarmUp() float64 {
	for _, p := range []*v1.Probe{r.spec.StartupProbe, r.spec.LivenessProbe} {
		if p != nil {
			return float64(max(p.InitialDelaySeconds-1, 0) + p.PeriodSeconds*(p.FailureThreshold-1))
		}
	}
	return never
}

// endsWithin waits for the process to end, but no longer than the given time.
func (p *process) endsWithin(wait time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(wait):
		return false
	}
}
