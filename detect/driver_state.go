package detect

// These may be asked of a nil Driver, which is none.

// IsLoadable reports whether a program that is started here finds a real driver.
func (d *Driver) IsLoadable() bool { return d != nil && !d.Stub && !d.Unreachable }

// ListsGPU reports whether the driver has listed a GPU.
func (d *Driver) ListsGPU() bool { return d != nil && len(d.GPUs) > 0 }

// MayHaveGPU is also true where there is a GPU's device, and the driver fails or cannot be asked.
func (d *Driver) MayHaveGPU() bool {
	return d.ListsGPU() || (d != nil && d.GPUs == nil && (d.HasDevice || !d.Stub))
}
