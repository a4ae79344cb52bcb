package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

var proportionalSize = regexp.MustCompile(`(?m)^Pss:\s+(\d+) kB`)

// treeMiB is the memory of a process and all below it, with shared pages counted once. It is 0 off Linux.
func treeMiB(pid int) float64 {
	var total float64
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid)) // A process may end at any time.
	if found := proportionalSize.FindSubmatch(rollup); found != nil {
		kB, _ := strconv.ParseFloat(string(found[1]), 64)
		total = kB / 1024
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			id, _ := strconv.Atoi(child)
			total += treeMiB(id)
		}
	}
	return total
}
