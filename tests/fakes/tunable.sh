# A bot that starts at once, and whose strength depends on its options in a known way.
#
# It plays a whole game badly, with the last legal move, the more often the further `Aim` is from 70.
# `Idle` does nothing. An argument such as "go:Aim > 80" or "isready:Idle < 20" makes it exit at
# that command when the condition holds.
Aim=20 Idle=50
while read -r command rest; do
    for rule; do
        if [ "${rule%%:*}" = "$command" ] && eval "[ \$((${rule#*:})) != 0 ]"; then
            echo "these values are too much for me" >&2
            exit 1
        fi
    done
    case $command in
        grabuge)
            echo "option name Aim type spin default 20 min 0 max 100"
            echo "option name Idle type spin default 50 min 0 max 100"
            echo "option name Style type combo default calm var calm var wild"
            echo grabugeok ;;
        setoption)
            case $rest in
                "name Aim "*) Aim=${rest##* } ;;
                "name Idle "*) Idle=${rest##* } ;;
            esac ;;
        newgame) bad=$((${rest##* } % 60 < (Aim > 70 ? Aim - 70 : 70 - Aim))) ;;
        isready) echo readyok ;;
        legal) first=${rest%% *} last=${rest##* } ;;
        go)
            id=${rest#id }
            [ "$bad" = 1 ] && first=$last
            echo "bestmove ${id%% *} $first" ;;
    esac
done
