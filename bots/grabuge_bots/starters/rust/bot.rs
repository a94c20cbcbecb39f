//! A Grabuge bot. Its play is all in `choose`; the rest speaks the protocol.
//! Standard output belongs to the referee, so log with `eprintln!`.

#![allow(dead_code)] // `choose` doesn't read every field yet.

use std::collections::HashMap;
use std::error::Error;
use std::io;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

/// A card is its index here: the ace is 1, and the king 13.
const RANKS: &str = "-A23456789TJQK";
const PILES: &str = "abcd";

type Card = usize;

/// The settings of one game. A process plays many games, in different seats.
#[derive(Clone, Debug, Default)]
struct Game {
    players: usize,
    seat: usize, // Even seats are team 0, and odd seats team 1.
    dealer: usize,
    decks: usize,
    magazine: usize,     // the cards dealt to each magazine
    one_discard: bool,   // whether a turn ends with its first discard
    limit: usize,        // the last turn
    talk_forfeits: bool, // whether a foul `say` loses the game
    seed: u32,           // Seed your random choices with it, and your games will repeat.
}

/// The first team to play all of its magazine wins.
#[derive(Clone, Copy, Debug)]
struct Magazine {
    top: Card,
    size: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Play,
    Discard,
    Penalty,
}

/// All that the seat can see.
#[derive(Clone, Debug, Default)]
struct Position {
    seat: usize,
    turn: usize,
    phase: Phase,
    hand: Vec<Card>,             // ascending
    centre: Vec<Card>,           // the top card of each pile, ascending
    magazines: Vec<Magazine>,    // by team
    tables: Vec<Vec<Vec<Card>>>, // by seat, then pile, each from bottom to top
    hands: Vec<usize>,           // how many cards each seat holds
    stock: usize,
    idle: usize,
}

// ---- Your bot ----------------------------------------------------------------------------------

/// The option Stack: a pile counts as this much shorter if a discard would continue it, as a 7
/// does a 7 or an 8. Try --option Stack=5, or let `grabuge-arena tune` find a value.
static STACK: AtomicI32 = AtomicI32::new(0);

fn cost(pile: &[Card], card: Card) -> i32 {
    match pile.last() {
        Some(&top) if top == card || top == card + 1 => pile.len() as i32 - STACK.load(Relaxed),
        _ => pile.len() as i32,
    }
}

/// Returns one of `legal`, or several moves with spaces between.
///
/// m plays the magazine's card to the centre, h7 a seven from the hand, and t2b the top of
/// seat 2's pile b. d7a discards a seven on your pile a, and end ends the turn.
fn choose(_game: &Game, position: &Position, legal: &[String], _time_ms: u64) -> String {
    // Plays come before discards in `legal`, and the magazine's is the first of all.
    if !legal[0].starts_with('d') {
        println!("info the first play"); // A replay shows this beside the move.
        return legal[0].clone();
    }

    // Nothing can be played, so discard the highest card on the shortest pile.
    let card = position.hand[position.hand.len() - 1];
    let piles = &position.tables[position.seat];
    let pile = (0..4).min_by_key(|&i| cost(&piles[i], card)).unwrap_or(0);
    println!("info pile cost {}", cost(&piles[pile], card));
    format!("d{}{}", &RANKS[card..=card], &PILES[pile..=pile])
}

// ---- The protocol ------------------------------------------------------------------------------

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Values<'a> = HashMap<&'a str, &'a str>;

fn pairs<'a>(words: &[&'a str]) -> Values<'a> {
    words.chunks_exact(2).map(|p| (p[0], p[1])).collect()
}

fn parse_cards(text: &str) -> Vec<Card> {
    let ranks = text.chars().filter(|&rank| rank != '-');
    ranks.filter_map(|rank| RANKS.find(rank)).collect()
}

fn parse_table(text: &str) -> Vec<Vec<Card>> {
    text.split('/').map(parse_cards).collect()
}

fn parse_magazine(text: &str) -> Result<Magazine> {
    let (top, size) = text.split_once(':').ok_or("a magazine is TOP:COUNT")?;
    Ok(Magazine {
        top: RANKS.find(top).ok_or("no such rank")?,
        size: size.parse()?,
    })
}

fn parse_list<T>(text: &str, parse: fn(&str) -> Result<T>) -> Result<Vec<T>> {
    text.split(',').map(parse).collect()
}

fn parse_game(values: &Values) -> Result<Game> {
    Ok(Game {
        players: values["players"].parse()?,
        seat: values["seat"].parse()?,
        dealer: values["dealer"].parse()?,
        decks: values["decks"].parse()?,
        magazine: values["magazine"].parse()?,
        one_discard: values["discard"] == "one",
        limit: values["limit"].parse()?,
        talk_forfeits: values["talk"] == "forfeit",
        seed: values["seed"].parse()?,
    })
}

fn parse_position(values: &Values) -> Result<Position> {
    Ok(Position {
        seat: values["seat"].parse()?,
        turn: values["turn"].parse()?,
        phase: match values["phase"] {
            "penalty" => Phase::Penalty,
            "discard" => Phase::Discard,
            _ => Phase::Play,
        },
        hand: parse_cards(values["hand"]),
        centre: parse_cards(values["centre"]),
        magazines: parse_list(values["magazines"], parse_magazine)?,
        tables: values["tables"].split(',').map(parse_table).collect(),
        hands: parse_list(values["hands"], |size| Ok(size.parse()?))?,
        stock: values["stock"].parse()?,
        idle: values["idle"].parse()?,
    })
}

fn main() -> Result<()> {
    let mut game = Game::default();
    let mut position = Position::default();
    let mut legal = Vec::new();

    // `println!` flushes at the end of each line, as the referee needs.
    for line in io::stdin().lines() {
        let line = line?;
        let words: Vec<&str> = line.split_whitespace().collect();
        match words.as_slice() {
            ["grabuge", ..] => {
                println!("id name mine");
                println!("option name Stack type spin default 0 min 0 max 20");
                println!("grabugeok 1");
            }
            ["setoption", "name", "Stack", "value", value] => STACK.store(value.parse()?, Relaxed),
            ["newgame", rest @ ..] => game = parse_game(&pairs(rest))?,
            ["isready", ..] => println!("readyok"),
            ["position", rest @ ..] => position = parse_position(&pairs(rest))?,
            ["legal", rest @ ..] => legal = rest.iter().map(|word| word.to_string()).collect(),
            ["go", ..] if legal.is_empty() => eprintln!(r#"no "legal" line came before "go""#),
            ["go", ..] if position.turn == 0 => eprintln!(r#"no "position" line came before "go""#),
            ["go", rest @ ..] => {
                let values = pairs(rest);
                let moves = choose(&game, &position, &legal, values["time"].parse()?);
                println!("bestmove {} {moves}", values["id"]);
                legal.clear();
            }
            ["quit", ..] => break,
            // Any other line may be ignored. `seen` tells every move made, if you want a memory.
            _ => {}
        }
    }
    Ok(())
}
