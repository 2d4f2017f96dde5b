# Tries CUDA.jl on every visible GPU, and tells cudapin what happens. answer.go reads the facts.

short(version) = string(version.major, ".", version.minor)

function tell_libraries()
    for path in Base.Libc.Libdl.dllist()
        occursin(r"^lib(cuda|cudart|cublas)\.so", basename(path)) && tell("library", path)
    end
end

# A step is evaluated only when its turn comes: @cuda does not exist until CUDA is loaded.
function attempt(step, code)
    tell("step", step)
    try
        return Core.eval(Main, code)
    catch problem
        tell("error", Base.invokelatest(sprint, showerror, problem))
        tell_libraries()
        exit(1)
    end
end

function add_one(a)
    a[1] += 1
    return nothing
end

tell("julia", VERSION)

attempt("load", quote
    using CUDA
    tell("cuda_jl", pkgversion(CUDA))
end)

attempt("functional", quote
    core = isdefined(CUDA, :CUDACore) ? CUDA.CUDACore : CUDA
    if isdefined(core, :CUDA_Runtime)
        tell("local", nameof(core.CUDA_Runtime) != :CUDA_Runtime_jll)
    end
    CUDA.functional(true) || error("CUDA.functional() is false")
    tell("driver", short(CUDA.driver_version()))
    tell("runtime", short(CUDA.runtime_version()))
end)

gpus = attempt("gpu", quote
    found = collect(CUDA.devices())
    isempty(found) && error("CUDA.jl sees no GPU")
    foreach(gpu -> tell("gpu", short(CUDA.capability(gpu))), found)
    found
end)

for number in eachindex(gpus)
    attempt("gpu $(number - 1)", :(CUDA.device!(gpus[$number])))
    attempt("kernel $(number - 1)", :(let a = CuArray(Float32[41])
        @cuda add_one(a)
        Array(a) == [42] || error("the kernel computed $(Array(a)[1]) for 41 + 1")
    end))
    attempt("cublas $(number - 1)", :(let product = Array(CuArray(Float32[1 2; 3 4]) * CuArray(Float32[5 6; 7 8]))
        product == [19 22; 43 50] || error("cuBLAS computed $product instead of [19 22; 43 50]")
    end))
end

tell_libraries()
tell("done")
