package lambdahost

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Positions in /proc/PID/stat, counted from the field after the command's name.
const (
	statGroup = 2
	// Four times follow from here, in ticks: user and system, of the process and of the children that it has reaped.
	statTimes = 11
	tick      = 10 * time.Millisecond
)

// groupUsage measures a live process group. It leaves out the leader's CPU, which wait reports more exactly.
// The peak that wait reports is of no use: it starts from the size of the process that forked.
func groupUsage(leader int) (childrenCPU time.Duration, peakMemory int64) {
	group := strconv.Itoa(leader)
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		stat := readProc(process, "stat")
		fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
		if len(fields) < statTimes+4 || fields[statGroup] != group {
			continue
		}
		peakMemory += residentPeak(readProc(process, "status"))
		if filepath.Base(process) != group {
			for _, field := range fields[statTimes : statTimes+4] {
				ticks, _ := strconv.Atoi(field)
				childrenCPU += time.Duration(ticks) * tick
			}
		}
	}
	return childrenCPU, peakMemory
}

// residentPeak falls back on the present size under kernels that keep no peak, such as gVisor.
func residentPeak(status string) int64 {
	var peak int64
	for line := range strings.Lines(status) {
		if fields := strings.Fields(line); len(fields) == 3 && (fields[0] == "VmHWM:" || fields[0] == "VmRSS:") {
			kibibytes, _ := strconv.ParseInt(fields[1], 10, 64)
			peak = max(peak, kibibytes<<10)
		}
	}
	return peak
}

// readProc returns "" for a process that has just ended.
func readProc(process, file string) string {
	text, _ := os.ReadFile(filepath.Join(process, file))
	return string(text)
}
