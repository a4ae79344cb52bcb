package main

import (
	"strings"
	"testing"
	"testing/fstest"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

func TestExplain(t *testing.T) {
	v1 := func(kills string) fstest.MapFS {
		return fstest.MapFS{
			"memory/memory.oom_control":    {Data: []byte("oom_kill_disable 0\nunder_oom 0\noom_kill " + kills + "\n")},
			"memory/memory.limit_in_bytes": {Data: []byte("33554432\n")},
		}
	}
	v2 := func(kills string) fstest.MapFS {
		return fstest.MapFS{
			"memory.events": {Data: []byte("low 0\nhigh 0\nmax 9\noom 3\noom_kill " + kills + "\noom_group_kill 0\n")},
			"memory.max":    {Data: []byte("2147483648\n")},
		}
	}
	for _, c := range []struct {
		cgroup      fstest.MapFS
		given, want v1alpha1.Reason
		says        string
	}{
		{v1("1"), "BrowserFailed", "OutOfMemory", "32Mi"},
		{v2("2"), "BrowserFailed", "OutOfMemory", "2048Mi"},
		{v1("0"), "BrowserFailed", "BrowserFailed", "as given"},
		{v2("0"), "BrowserFailed", "BrowserFailed", "as given"},
		{nil, "BrowserFailed", "BrowserFailed", "as given"},
		{v2("1"), "AssertionFailed", "AssertionFailed", "as given"},
		{nil, "Cancelled", "RunnerLost", "told to stop"},
	} {
		got := explain(protocol.Result{Failure: protocol.Fail(c.given, "as given")}, c.cgroup).Failure
		if got.Reason != c.want || !strings.Contains(got.Message, c.says) {
			t.Errorf("%s became %+v; want %s with %q", c.given, got, c.want, c.says)
		}
	}
	if got := explain(protocol.Result{}, v2("1")).Failure; got != nil {
		t.Errorf("a success became %+v", got)
	}
}
