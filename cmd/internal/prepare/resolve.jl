# Has Pkg resolve a copy of the project, in memory. It follows pkg.jl.

# Pkg has no way to resolve only: it goes on to download artifacts, for a pin that is not chosen yet, to build,
# to write the project's files, and to say that it has. These steps are turned off. It still gets the packages' sources.
Pkg.Operations.download_artifacts(::Pkg.Types.EnvCache; _...) = nothing # Julia 1.10
Pkg.Operations.download_artifacts(::Pkg.Types.Context; _...) = nothing
Pkg.Operations.build_versions(::Pkg.Types.Context, ::Set{UUID}; _...) = nothing
Pkg.Types.write_env(::Pkg.Types.EnvCache; _...) = nothing
Pkg.Operations.show_update(::Pkg.Types.EnvCache, ::Vector{Pkg.Registry.RegistryInstance}; _...) = nothing

function save(env, output)
    Pkg.Types.write_manifest(env.manifest, output)
    tell("manifest", env.manifest_file)
end

keep_releases(ctx) = Pkg.API.up(ctx; level=Pkg.UPLEVEL_FIXED, mode=Pkg.PKGMODE_MANIFEST)

# Pkg would look in the registry for the very release that another Julia had as a standard library.
function drop_former_stdlibs(manifest)
    for (uuid, entry) in collect(manifest)
        entry.tree_hash === nothing && entry.path === nothing && !Pkg.Types.is_stdlib(uuid) || continue
        delete!(manifest.deps, uuid)
        foreach(other -> delete!(other.deps, entry.name), values(manifest))
    end
end

# The releases that the Manifest has stay as they are. With the scope "all" they move if they must.
function resolve(output, scope)
    ctx = Pkg.Types.Context(io=stderr)
    drop_former_stdlibs(ctx.env.manifest)
    try
        isfile(ctx.env.manifest_file) ? keep_releases(ctx) : Pkg.API.up(ctx)
    catch problem
        problem isa Pkg.Resolve.ResolverError && scope == "all" || rethrow()
        Pkg.API.up(ctx)
    end
    # Pkg has copied no extensions from such a source into the Manifest.
    remove_hollow_sources(ctx.env) && keep_releases(ctx)
    save(ctx.env, output)
end

is_held(entry) = entry.pinned || entry.path !== nothing || entry.repo.source !== nothing

# Tells which of the packages in the resolver's log the user has chosen.
function tell_holders(env, log)
    for (uuid, entry) in env.original_manifest
        is_chosen = haskey(env.original_project.deps, entry.name) || is_held(entry)
        is_chosen && entry.name != "CUDA" && occursin(" $(entry.name) [", log) && tell("holder", entry.name * (entry.pinned ? " (pinned)" : ""))
    end
end

# The projects whose bound on CUDA does not count, by file. Pkg reads a project afresh as it resolves, so an edit in memory would be lost.
const lifted = Dict{String,Pkg.Types.Project}()

function Pkg.Operations.get_compat(project::Pkg.Types.Project, name::String)
    compat = get(project.compat, name, nothing)
    is_lifted(other) = other.uuid == project.uuid && other.compat["CUDA"].str == compat.str
    compat === nothing || (name == "CUDA" && any(is_lifted, values(lifted))) ? Pkg.Versions.VersionSpec() : compat.val
end

# Moves packages into ranges, each given as NAME@RANGE, and all else as little as it can.
# With the scope "all" it first updates everything, and with "jlls" CUDA's own JLLs.
function upgrade(output, scope, wanted...)
    Pkg.Registry.download_default_registries(stderr) || Pkg.Registry.update()
    ctx = Pkg.Types.Context(io=stderr)
    env = ctx.env
    remove_hollow_sources(env)
    ranges = Dict(String(name) => Pkg.Versions.VersionSpec(range) for (name, range) in split.(wanted, '@'))
    for entry in values(env.manifest)
        if haskey(ranges, entry.name) && is_held(entry) && !(entry.version in pop!(ranges, entry.name))
            error("$(entry.name) $(entry.version) is pinned, or tracks a path or a repository; Pkg.free(\"$(entry.name)\") lets it move")
        end
    end
    project = deepcopy(env.project)
    for (file, bound) in merge(hasproperty(env, :workspace) ? env.workspace : Dict(), Dict(env.project_file => project))
        if haskey(ranges, "CUDA") && isempty(intersect(ranges["CUDA"], Pkg.Operations.get_compat(bound, "CUDA")))
            lifted[file] = bound
        end
    end

    try
        jlls = [Pkg.PackageSpec(; uuid) for (uuid, entry) in env.manifest if occursin(r"^CUDA_\w+_jll$", entry.name)]
        scope == "jlls" && Pkg.API.up(ctx, jlls; mode=Pkg.PKGMODE_MANIFEST, update_registry=false)
        scope == "all" && Pkg.API.up(ctx; update_registry=false)
        isempty(ranges) || Pkg.API.add(ctx, [Pkg.PackageSpec(; name, version) for (name, version) in ranges])
    catch problem
        problem isa Pkg.Resolve.ResolverError || rethrow()
        showerror(stderr, problem)
        println(stderr)
        tell_holders(env, problem.msg)
        error("Pkg finds no releases that go together")
    end

    # What add has made a direct dependency is not to stay one.
    env.project = project
    Pkg.Operations.prune_manifest(env)
    for (file, bound) in lifted, entry in values(env.manifest)
        entry.name == "CUDA" || continue
        widened = string(bound.compat["CUDA"].str, ", ", entry.version)
        Pkg.Operations.set_compat(bound, "CUDA", widened)
        tell("compat", "$widened\t$file")
    end
    empty!(lifted)
    Pkg.Operations.record_project_hash(env)
    save(env, output)
end
