// A Grabuge bot. Its play is all in choose; the rest speaks the protocol.
// Standard output belongs to the referee, so log with log.Println.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
)

const ranks = "-A23456789TJQK"

// A Card is an index into ranks: the ace is 1, and the king 13.
type Card int

// Game holds the settings of one game. A process plays many games, in different seats.
type Game struct {
	Players  int
	Seat     int // Even seats are team 0, and odd seats team 1.
	Dealer   int
	Decks    int
	Magazine int    // the cards dealt to each magazine
	Discard  string // "many", or "one" if a turn ends with its first discard
	Limit    int    // the last turn
	Talk     string
	Seed     int // Seed your random choices with it, and your games will repeat.
}

// Magazine is a team's goal: the first to play all of its own wins.
type Magazine struct {
	Top  Card
	Size int
}

// Position is all that the seat can see.
type Position struct {
	Seat      int
	Turn      int
	Phase     string      // "play", "discard" or "penalty"
	Hand      []Card      // ascending
	Centre    []Card      // the top card of each pile, ascending
	Magazines [2]Magazine // by team
	Tables    [][4][]Card // by seat, then pile, each from bottom to top
	Hands     []int       // how many cards each seat holds
	Stock     int
	Idle      int
}

// ---- Your bot ----------------------------------------------------------------------------------

// The option Stack: a pile counts as this much shorter if a discard would continue it, as a 7
// does a 7 or an 8. Try --option Stack=5, or let "grabuge-arena tune" find a value.
var stack = 0

func cost(pile []Card, card Card) int {
	if n := len(pile); n > 0 && (pile[n-1] == card || pile[n-1] == card+1) {
		return n - stack
	}
	return len(pile)
}

// choose returns one of legal, or several moves with spaces between.
//
// m plays the magazine's card to the centre, h7 a seven from the hand, and t2b the top of
// seat 2's pile b. d7a discards a seven on your pile a, and end ends the turn.
func choose(game Game, position Position, legal []string, timeMs int) string {
	// Plays come before discards in legal, and the magazine's is the first of all.
	if !strings.HasPrefix(legal[0], "d") {
		fmt.Println("info the first play") // A replay shows this beside the move.
		return legal[0]
	}

	// Nothing can be played, so discard the highest card on the shortest pile.
	card := position.Hand[len(position.Hand)-1]
	piles := position.Tables[position.Seat]
	pile := 0
	for i := range piles {
		if cost(piles[i], card) < cost(piles[pile], card) {
			pile = i
		}
	}
	fmt.Println("info pile cost", cost(piles[pile], card))
	return fmt.Sprintf("d%c%c", ranks[card], 'a'+pile)
}

// ---- The protocol ------------------------------------------------------------------------------

func pairs(words []string) map[string]string {
	values := map[string]string{}
	for i := 1; i < len(words); i += 2 {
		values[words[i-1]] = words[i]
	}
	return values
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		log.Fatal(err)
	}
	return n
}

func parseCards(text string) []Card {
	var cards []Card
	for _, rank := range strings.TrimPrefix(text, "-") {
		cards = append(cards, Card(strings.IndexRune(ranks, rank)))
	}
	return cards
}

func parseGame(values map[string]string) Game {
	return Game{
		Players:  number(values["players"]),
		Seat:     number(values["seat"]),
		Dealer:   number(values["dealer"]),
		Decks:    number(values["decks"]),
		Magazine: number(values["magazine"]),
		Discard:  values["discard"],
		Limit:    number(values["limit"]),
		Talk:     values["talk"],
		Seed:     number(values["seed"]),
	}
}

func parsePosition(values map[string]string) Position {
	position := Position{
		Seat:   number(values["seat"]),
		Turn:   number(values["turn"]),
		Phase:  values["phase"],
		Hand:   parseCards(values["hand"]),
		Centre: parseCards(values["centre"]),
		Stock:  number(values["stock"]),
		Idle:   number(values["idle"]),
	}
	for team, magazine := range strings.Split(values["magazines"], ",") {
		top, size, _ := strings.Cut(magazine, ":")
		position.Magazines[team] = Magazine{Card(strings.Index(ranks, top)), number(size)}
	}
	for _, table := range strings.Split(values["tables"], ",") {
		var piles [4][]Card
		for i, pile := range strings.Split(table, "/") {
			piles[i] = parseCards(pile)
		}
		position.Tables = append(position.Tables, piles)
	}
	for _, size := range strings.Split(values["hands"], ",") {
		position.Hands = append(position.Hands, number(size))
	}
	return position
}

func main() {
	var game Game
	var position Position
	var legal []string

	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		words := strings.Fields(lines.Text())
		if len(words) == 0 {
			continue
		}
		switch rest := words[1:]; words[0] {
		case "grabuge":
			fmt.Println("id name mine")
			fmt.Println("option name Stack type spin default 0 min 0 max 20")
			fmt.Println("grabugeok 1")
		case "setoption":
			if values := pairs(rest); values["name"] == "Stack" {
				stack = number(values["value"])
			}
		case "newgame":
			game = parseGame(pairs(rest))
		case "isready":
			fmt.Println("readyok")
		case "position":
			position = parsePosition(pairs(rest))
		case "legal":
			legal = rest
		case "go":
			if len(legal) == 0 {
				log.Println(`no "legal" line came before "go"`)
				continue
			}
			if position.Tables == nil {
				log.Println(`no "position" line came before "go"`)
				continue
			}
			values := pairs(rest)
			moves := choose(game, position, legal, number(values["time"]))
			fmt.Println("bestmove", values["id"], moves)
			legal = nil
		case "quit":
			return
		}
		// Any other line may be ignored. "seen" tells every move made, if you want a memory.
	}
	if err := lines.Err(); err != nil {
		log.Fatal(err)
	}
}
