// The `test rules` command of promtool, without its other commands, which need the SDKs of every
// cloud. .ci/steps/alert builds this beside Prometheus' own cmd/promtool/unittest.go.
package main

import (
	"fmt"
	"os"
	"time"

	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/promql/promqltest"
)

const successExitCode, failureExitCode = 0, 1

// Set by the linker.
var version string

// unittest.go reads a test's start_timestamp with this.
func parseTime(text string) (time.Time, error) { return time.Parse(time.RFC3339Nano, text) }

func main() {
	args := os.Args[1:]
	if len(args) < 3 || args[0] != "test" || args[1] != "rules" {
		fmt.Printf("promtool, version %s (only `test rules FILE...`)\n", version)
		return
	}
	options := promqltest.LazyLoaderOpts{EnableAtModifier: true, EnableNegativeOffset: true}
	promql := parser.NewParser(parser.Options{})
	os.Exit(RulesUnitTest(options, promql, nil, false, false, false, args[2:]...))
}
