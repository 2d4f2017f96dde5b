package julia

// Given reports whether a julia command line has --project, and returns its script, or "".
func Given(argv []string) (hasProject bool, script string) {
	line := parse(argv[1:])
	return line.hasProject, line.script
}
