package cuda

// branches pairs the first driver branch of each CUDA release with it, from
// NVIDIA's release notes. 12.7 had a driver and no toolkit.
var branches = []struct {
	from int
	cuda Version
}{
	{384, V(9, 0)}, {390, V(9, 1)}, {396, V(9, 2)},
	{410, V(10, 0)}, {418, V(10, 1)}, {440, V(10, 2)},
	{450, V(11, 0)}, {455, V(11, 1)}, {460, V(11, 2)}, {465, V(11, 3)}, {470, V(11, 4)},
	{495, V(11, 5)}, {510, V(11, 6)}, {515, V(11, 7)}, {520, V(11, 8)},
	{525, V(12, 0)}, {530, V(12, 1)}, {535, V(12, 2)}, {545, V(12, 3)}, {550, V(12, 4)},
	{555, V(12, 5)}, {560, V(12, 6)}, {565, V(12, 7)}, {570, V(12, 8)}, {575, V(12, 9)},
	{580, V(13, 0)}, {590, V(13, 1)}, {595, V(13, 2)}, {610, V(13, 3)},
	{615, V(13, 4)}, {620, V(13, 5)},
}

// Oldest stands for every driver from before the table.
var Oldest = V(8, 0)

// OfBranch returns the CUDA version of a driver branch, such as 550. One that is newer than any known counts as the newest known.
func OfBranch(branch int) Version {
	version := Oldest
	for _, row := range branches {
		if branch >= row.from {
			version = row.cuda
		}
	}
	return version
}

// NewestBranch returns the newest driver branch that the table knows.
func NewestBranch() int { return branches[len(branches)-1].from }

// RunsOnDriver follows NVIDIA's compatibility guide: from CUDA 11 on, a whole
// major runs on its first driver.
func RunsOnDriver(toolkit, driver Version) bool {
	if toolkit.Major >= 11 {
		return toolkit.Major <= driver.Major
	}
	return toolkit.Compare(driver) <= 0
}

// firstDrivers names the oldest driver that runs a whole major.
var firstDrivers = map[int]string{11: "driver 450.80.02", 12: "driver 525", 13: "driver 580"}

// FirstDriver names the oldest driver that runs a toolkit.
func FirstDriver(toolkit Version) string {
	if name, known := firstDrivers[toolkit.Major]; known {
		return name
	}
	return "a driver for CUDA " + toolkit.String()
}
