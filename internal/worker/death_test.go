package worker

import (
	"os/exec"
	"strings"
	"testing"
)

func TestOnlyACrashIsBlamedOnTheFile(t *testing.T) {
	ended := exec.Command("false")
	_ = ended.Run()
	for stderr, want := range map[string]string{
		"SIGSEGV: segmentation violation\nPC=0x1":                              "probably damaged",
		"free(): invalid pointer":                                              "probably damaged",
		"runtime/cgo: pthread_create failed: Resource temporarily unavailable": "threads",
		"fatal error: failed to reserve page summary memory":                   "failed to reserve",
		"": "exit status 1",
	} {
		got := explainDeath(stderr, ended.ProcessState).Error()
		if !strings.Contains(got, want) || strings.Contains(got, "damaged") != strings.Contains(want, "damaged") {
			t.Errorf("%q is explained as %q", stderr, got)
		}
	}
}
