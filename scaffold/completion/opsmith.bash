# Completion for bash: source <(opsmith completion bash). The program itself knows its verbs and options.
_opsmith() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _opsmith opsmith
