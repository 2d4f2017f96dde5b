# Source this file. cudapin_deactivate then puts the variables back as they were.
@TOOLKITS@if command -v cudapin_deactivate >/dev/null 2>&1; then cudapin_deactivate; fi
for _cudapin_name in @NAMES@; do
  eval "_cudapin_had_$_cudapin_name=\${$_cudapin_name+yes} _cudapin_old_$_cudapin_name=\${$_cudapin_name-}"
done
unset _cudapin_name
# An empty load path hides the standard library, so it comes back as unset.
[ -n "${JULIA_LOAD_PATH-}" ] || _cudapin_had_JULIA_LOAD_PATH=
cudapin_deactivate() {
  for _cudapin_name in @NAMES@; do
    eval "if [ -n \"\$_cudapin_had_$_cudapin_name\" ]; then export $_cudapin_name=\"\$_cudapin_old_$_cudapin_name\"; else unset $_cudapin_name; fi"
    unset "_cudapin_had_$_cudapin_name" "_cudapin_old_$_cudapin_name"
  done
  unset _cudapin_name
  unset -f cudapin_deactivate
}

# A site from a module or a parent shell would come first, and win.
_cudapin_path=":${JULIA_LOAD_PATH-}:"
_cudapin_other=":${CUDAPIN_LOADED_SITE-}:"
case $_cudapin_path in
  *"$_cudapin_other"*)
    if [ "$_cudapin_other" != :: ]; then
      _cudapin_path=${_cudapin_path%%"$_cudapin_other"*}:${_cudapin_path#*"$_cudapin_other"}
      _cudapin_path=${_cudapin_path#:}
      JULIA_LOAD_PATH=${_cudapin_path%:}
    fi ;;
esac
unset _cudapin_path _cudapin_other
case ":${JULIA_LOAD_PATH-}:" in
  *:@SITE@:*) ;;
  *) export JULIA_LOAD_PATH="${JULIA_LOAD_PATH:-@:@v#.#:@stdlib}":@SITE@ ;;
esac

@SETTINGS@
