#compdef opsmith
# Completion for zsh: source <(opsmith completion zsh). The program itself knows its verbs and options.
_opsmith() {
  local -a found
  found=(${(f)"$(${~words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
# From a folder of fpath, this file is the function's body on its first use.
if [[ $funcstack[1] == _opsmith ]]; then _opsmith; else compdef _opsmith opsmith; fi
