# shellcheck shell=bash
# Completion of `ocelot` for bash. The words come from its --help, so they are never out of date.

# Prints the words that the `ocelot` being completed offers at the cursor; nothing for a file name.
_ocelot_words() {
  local ocelot=${COMP_WORDS[0]/#\~\//$HOME/} verb=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]}
  local previous=${COMP_WORDS[COMP_CWORD - 1]} help=("$verb")
  if ((COMP_CWORD == 1)); then
    "$ocelot" --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p'
    echo --help --version
  elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
    return
  elif [[ $previous == --device || $previous == --verify ]]; then
    echo cpu emulator nvidia
  elif [[ $previous == --check ]]; then
    echo all memory race init sync leak
  elif [[ $word == -* ]]; then
    [[ $verb == ptx && $COMP_CWORD -gt 2 ]] && help+=("${COMP_WORDS[2]}")
    {
      "$ocelot" "${help[@]}" --help
      [[ ${help[*]} =~ ^(debug|profile|replay|ptx\ run)$ ]] && "$ocelot" run --help
    } | grep -oE '^ +(-[a-zA-Z],? (\[ )?)?--[a-z0-9-]+' | grep -oE -- '--[a-z0-9-]+' | sort -u
  elif ((COMP_CWORD == 2)); then
    "$ocelot" "$verb" --help |
      sed -n -e "1s/^Usage: ocelot $verb \([a-z|]\+\) .*/\1/p" \
        -e '/^Commands:/,/^$/s/^  \([a-z]\+\)  .*/\1/p' | tr '|' ' '
  fi
} 2>/dev/null

_ocelot() {
  mapfile -t COMPREPLY < <(compgen -W "$(_ocelot_words)" -- "${COMP_WORDS[COMP_CWORD]}")
}

complete -o default -o bashdefault -F _ocelot ocelot
