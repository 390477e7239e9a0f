package tasks

import (
	"strings"
	"testing"
)

func TestAPanicReachesTheWaiter(t *testing.T) {
	defer func() {
		fault, _ := recover().(string)
		if !strings.HasPrefix(fault, "broken") {
			t.Errorf("recovered %q", fault)
		}
	}()
	var group Group
	group.Go(func() error { panic("broken") })
	t.Error("Wait returned", group.Wait())
}
