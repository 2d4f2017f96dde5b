package detect_test

import (
	"testing"

	"github.com/cudapin/cudapin/detect"
)

func TestParseDriver(t *testing.T) {
	for text, want := range map[string]string{
		"470.82.01": "11.4", "525": "12.0", "565.57.01": "12.7", "615.71.09": "13.4", "620": "13.5",
		"540.3.0": "12.2", "540.4.0": "12.6",
		"12.4": "12.4", "12020": "12.2", "9020": "9.2", "13000": "13.0",
	} {
		if d, err := detect.ParseDriver(text); err != nil || d.CUDA.String() != want {
			t.Errorf("%q gave %+v and %v, want CUDA %s", text, d, err, want)
		}
	}
	for _, text := range []string{
		"", "12", "1.1", "550.", "550.x", "r550", "+550", "550.1.2.3",
		"124", "1240", "12021", "12020.1", "55054", "99.1", "12.40", "12.4.1", "99999999999999999999",
	} {
		if d, err := detect.ParseDriver(text); err == nil {
			t.Errorf("%q passed as %+v", text, d)
		}
	}
}

func TestDriverNewerThanTable(t *testing.T) {
	for text, want := range map[string]bool{"999.1": true, "620.99": false, "550": false, "14.0": false} {
		if d, err := detect.ParseDriver(text); err != nil || d.IsNewerThanTable() != want {
			t.Errorf("%q gave %+v and %v, want newer than the table: %v", text, d, err, want)
		}
	}
}
