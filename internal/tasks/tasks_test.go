package tasks

import (
	"strings"
	"testing"
)

func TestAPanicReachesTheWaiter(t *testing.T) {
	defer func() {
		if fault, _ := recover().(string); !strings.HasPrefix(fault, "broken") {
			t.Errorf("recovered %q", fault)
		}
	}()
	var group Group
	group.Go(func() error { panic("broken") })
	t.Error("Wait returned", group.Wait())
}
