#!/bin/sh
# A Grabuge bot. Its play is all in `choose`; the rest speaks the protocol.
# Standard output belongs to the referee, so log with echo ... >&2.
# It uses only the shell's own commands: a new process for each move would be far slower.

set -fu

# ---- Your bot ----------------------------------------------------------------------------------

# Sets $reply to one of its arguments, the legal moves, or to several moves with spaces between.
#
# m plays the magazine's card to the centre, h7 a seven from the hand, and t2b the top of
# seat 2's pile b. d7a discards a seven on your pile a, and end ends the turn.
#
# A card is one of A23456789TJQK, and a run of cards is a string. It may read:
#   $players $discard $seed   this game's settings. A process plays many, in different seats
#   $seat                     Even seats are team 0, and odd seats team 1.
#   $phase                    play, discard or penalty
#   $hand                     ascending
#   $centre                   the top card of each pile, ascending
#   $magazines                TOP:COUNT,TOP:COUNT by team. The first to play all of its own wins
#   $tables                   "," parts seats and "/" piles, each from bottom to top; "-" is empty
#   $hands                    how many cards each seat holds, with "," between
#   $turn $stock $idle $time_ms
choose() {
    # Plays come before discards in the list, and the magazine's is the first of all.
    case $1 in
        d*) ;;
        *) reply=$1; return ;;
    esac

    # Nothing can be played, so discard the highest card on the shortest pile.
    card=${hand#"${hand%?}"}
    shortest=1000
    for name in a b c d; do
        read_pile "$seat" "$name"
        if [ "${#pile}" -lt "$shortest" ]; then
            shortest=${#pile}
            reply=d$card$name
        fi
    done
}

# ---- The protocol ------------------------------------------------------------------------------

# read_pile 2 b: sets $pile to the cards in seat 2's pile b.
read_pile() {
    case $2 in
        a) skipped=$(($1 * 4)) ;;
        b) skipped=$(($1 * 4 + 1)) ;;
        c) skipped=$(($1 * 4 + 2)) ;;
        d) skipped=$(($1 * 4 + 3)) ;;
    esac
    IFS=,/
    set -- $tables
    unset IFS
    shift "$skipped"
    pile=${1#-}
}

# Sets a variable for each key that it knows, among keys and values.
read_pairs() {
    while [ $# -ge 2 ]; do
        case $1 in
            players) players=$2 ;;
            discard) discard=$2 ;;
            seed) seed=$2 ;;
            seat) seat=$2 ;;
            turn) turn=$2 ;;
            phase) phase=$2 ;;
            hand) hand=${2#-} ;;
            centre) centre=${2#-} ;;
            magazines) magazines=$2 ;;
            tables) tables=$2 ;;
            hands) hands=$2 ;;
            stock) stock=$2 ;;
            idle) idle=$2 ;;
            id) id=$2 ;;
            time) time_ms=$2 ;;
        esac
        shift 2
    done
}

# $rest and $legal have no quotes, so that they split into words.
while read -r word rest; do
    case $word in
        grabuge) echo "id name mine"; echo "grabugeok 1" ;;
        newgame | position) read_pairs $rest ;;
        isready) echo readyok ;;
        legal) legal=$rest ;;
        go) read_pairs $rest; choose $legal; echo "bestmove $id $reply" ;;
        quit) break ;;
        # Any other line may be ignored. `seen` tells every move made, if you want a memory.
    esac
done
