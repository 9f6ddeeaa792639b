package main

import (
	"context"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
)

// withRelistDelay lets time pass before an on-demand relist (from 1.36) takes its timestamp.
//
// A pod worker asks for one as its sync ends, and then accepts only a status that is strictly newer
// than that moment. On a real clock the relist's is. On the virtual clock the two would tie, and the
// worker would wait for the next global relist. A log line is the only hook that comes early enough.
func withRelistDelay(ctx context.Context) context.Context {
	return klog.NewContext(ctx, logr.New(relistDelay{klog.Background().GetSink()}))
}

const relistLevel, relistMessage = 5, "GenericPLEG: Relisting Pod"

type relistDelay struct{ logr.LogSink }

func (d relistDelay) Enabled(level int) bool { return level == relistLevel || d.LogSink.Enabled(level) }

func (d relistDelay) Info(level int, message string, values ...any) {
	if message == relistMessage {
		pause(0.002)
	}
	if d.LogSink.Enabled(level) {
		d.LogSink.Info(level, message, values...)
	}
}
