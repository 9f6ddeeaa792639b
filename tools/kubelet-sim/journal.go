package main

import (
	"bufio"
	"encoding/json"
	"math"
	"sync"
	"time"
)

// instance is one copy of a case.
type instance struct {
	*Case
	copy int
	zero time.Time // Of its clock.

	mu     sync.Mutex
	roles  map[string]role // By container name,
	starts map[string]int  // so that a script goes on in a replacement pod.
}

func (in *instance) assign(r role) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.roles[r.spec.Name] = r
}

func (in *instance) nextRun(container string, isOld bool) fate {
	in.mu.Lock()
	defer in.mu.Unlock()
	if isOld {
		return oldFate(in.roles[container], in.age())
	}
	in.starts[container]++
	return drawFate(in, in.roles[container], in.starts[container]-1)
}

func (in *instance) age() float64 { return time.Since(in.zero).Seconds() }

func (in *instance) isFixed() bool { return in.FixedAt > 0 && in.age() >= in.FixedAt }

// journal knows the instance in each namespace, and writes what happens to it as JSON lines.
type journal struct {
	mu        sync.Mutex
	out       *bufio.Writer
	instances map[string]*instance
}

type record map[string]any

func (j *journal) begin(namespace string, c *Case, copy int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.instances[namespace] = &instance{Case: c, copy: copy, zero: time.Now().Add(seconds(c.OldFor)),
		roles: map[string]role{}, starts: map[string]int{}}
}

func (j *journal) instance(namespace string) *instance {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.instances[namespace]
}

func (j *journal) write(namespace, kind string, r record) {
	j.mu.Lock()
	defer j.mu.Unlock()
	in := j.instances[namespace]
	if in == nil || in.age() > in.Seconds {
		return
	}
	r["case"], r["copy"], r["kind"] = in.Name, in.copy, kind
	r["seconds"] = math.Round(in.age()*1000) / 1000
	check(json.NewEncoder(j.out).Encode(r))
}

func (j *journal) flush() {
	j.mu.Lock()
	defer j.mu.Unlock()
	check(j.out.Flush())
}
