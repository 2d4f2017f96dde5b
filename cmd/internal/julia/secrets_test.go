package julia

import (
	"strings"
	"testing"
)

var environ = []string{"JULIA_PKG_SERVER=https://me:pw@127.0.0.1/s3cretS3cretS3cret/julia/"}

func TestSecretsAreHidden(t *testing.T) {
	for _, line := range []string{
		"GET https://me:s3cret@127.0.0.1/a",
		"https://s3cret@127.0.0.1",
		"proxy http://me:s3/c@s3cret@127.0.0.1:3128 refused",
		"https_proxy=me:s3cret@127.0.0.1:3128",
		"Unsupported proxy syntax in 'me:s3cret@127.0.0.1'",
		"while requesting https://127.0.0.1/x.tar.gz?private_token=s3cret",
		"(https://127.0.0.1/x?a=1&X-Amz-Signature=s3cret)",
		`"Authorization" => "Bearer s3cret"`,
		"Proxy-Authorization: Basic s3cret",
		"AWS_SECRET_ACCESS_KEY=s3cret",
		"Cookie: session=s3cret",
		"authorization: token s3cret",
		`access_token = "s3cret"`,
		`"PRIVATE-TOKEN" => "s3cret"`,
		`"X-JFrog-Art-Api" => "s3cret"`,
		"Unsupported proxy syntax in 'me:s3 s3cret@127.0.0.1'",
		"https_proxy=http://me:s3 s3cret@127.0.0.1:3128",
		"while requesting https://127.0.0.1/s3cretS3cretS3cret/julia/registries",
	} {
		if got := withoutSecrets(line, environ); strings.Contains(got, "s3") || !strings.Contains(got, "***") {
			t.Errorf("%q became %q", line, got)
		}
	}
}

func TestOtherTextStays(t *testing.T) {
	for _, line := range []string{
		"   @ CUDA ~/.julia/packages/CUDA/abc/src/CUDA.jl:12",
		"Pkg.add(\"CUDA@5.9\") failed: see https://127.0.0.1/issues/1. Why?",
		"ERROR: LoadError: Basic checks failed at 12:30",
		"https://127.0.0.1/artifact/0123456789abcdef0123456789abcdef01234567",
		"/home/me/julia@1.10/lib/libcudart.so",
	} {
		if got := withoutSecrets(line, environ); got != line {
			t.Errorf("%q became %q", line, got)
		}
	}
}
