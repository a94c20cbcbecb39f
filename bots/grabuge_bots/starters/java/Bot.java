import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/**
 * A Grabuge bot. Its play is all in {@code choose}; the rest speaks the protocol.
 * Standard output belongs to the referee, so log to System.err.
 */
public final class Bot {
    /** A card is its index here: the ace is 1, and the king 13. */
    static final String RANKS = "-A23456789TJQK";
    static final String PILES = "abcd";

    /** The settings of one game. A process plays many games, in different seats. */
    record Game(
            int players,
            int seat, // Even seats are team 0, and odd seats team 1.
            int dealer,
            int decks,
            int magazine, // the cards dealt to each magazine
            boolean oneDiscard, // whether a turn ends with its first discard
            int limit, // the last turn
            boolean talkForfeits, // whether a foul "say" loses the game
            int seed) {} // Seed your random choices with it, and your games will repeat.

    /** The first team to play all of its magazine wins. */
    record Magazine(int top, int size) {}

    enum Phase { PLAY, DISCARD, PENALTY }

    /** All that the seat can see. */
    record Position(
            int seat,
            int turn,
            Phase phase,
            List<Integer> hand, // ascending
            List<Integer> centre, // the top card of each pile, ascending
            List<Magazine> magazines, // by team
            List<List<List<Integer>>> tables, // by seat, then pile, each from bottom to top
            List<Integer> hands, // how many cards each seat holds
            int stock,
            int idle) {}

    // ---- Your bot ------------------------------------------------------------------------------

    /**
     * The option Stack: a pile counts as this much shorter if a discard would continue it, as a 7
     * does a 7 or an 8. Try --option Stack=5, or let "grabuge-arena tune" find a value.
     */
    static int stack = 0;

    static int cost(List<Integer> pile, int card) {
        int top = pile.isEmpty() ? 0 : pile.get(pile.size() - 1);
        return pile.size() - (top == card || top == card + 1 ? stack : 0);
    }

    /**
     * Returns one of {@code legal}, or several moves with spaces between.
     *
     * <p>m plays the magazine's card to the centre, h7 a seven from the hand, and t2b the top of
     * seat 2's pile b. d7a discards a seven on your pile a, and end ends the turn.
     */
    static String choose(Game game, Position position, List<String> legal, long timeMs) {
        // Plays come before discards in legal, and the magazine's is the first of all.
        if (!legal.get(0).startsWith("d")) {
            System.out.println("info the first play"); // A replay shows this beside the move.
            return legal.get(0);
        }

        // Nothing can be played, so discard the highest card on the shortest pile.
        int card = position.hand().get(position.hand().size() - 1);
        var piles = position.tables().get(position.seat());
        int pile = 0;
        for (int i = 1; i < piles.size(); i++) {
            if (cost(piles.get(i), card) < cost(piles.get(pile), card)) {
                pile = i;
            }
        }
        System.out.println("info pile cost " + cost(piles.get(pile), card));
        return "d" + RANKS.charAt(card) + PILES.charAt(pile);
    }

    // ---- The protocol --------------------------------------------------------------------------

    static Map<String, String> pairs(List<String> words) {
        var values = new HashMap<String, String>();
        for (int i = 1; i < words.size(); i += 2) {
            values.put(words.get(i - 1), words.get(i));
        }
        return values;
    }

    static <T> List<T> parseList(String text, String separator, Function<String, T> parse) {
        return Arrays.stream(text.split(separator)).map(parse).toList();
    }

    static List<Integer> parseCards(String text) {
        return text.equals("-") ? List.of() : text.chars().map(RANKS::indexOf).boxed().toList();
    }

    static Magazine parseMagazine(String text) {
        return new Magazine(RANKS.indexOf(text.charAt(0)), Integer.parseInt(text.substring(2)));
    }

    static Game parseGame(Map<String, String> values) {
        return new Game(
                Integer.parseInt(values.get("players")),
                Integer.parseInt(values.get("seat")),
                Integer.parseInt(values.get("dealer")),
                Integer.parseInt(values.get("decks")),
                Integer.parseInt(values.get("magazine")),
                values.get("discard").equals("one"),
                Integer.parseInt(values.get("limit")),
                values.get("talk").equals("forfeit"),
                Integer.parseInt(values.get("seed")));
    }

    static Position parsePosition(Map<String, String> values) {
        return new Position(
                Integer.parseInt(values.get("seat")),
                Integer.parseInt(values.get("turn")),
                Phase.valueOf(values.get("phase").toUpperCase(Locale.ROOT)),
                parseCards(values.get("hand")),
                parseCards(values.get("centre")),
                parseList(values.get("magazines"), ",", Bot::parseMagazine),
                parseList(values.get("tables"), ",", t -> parseList(t, "/", Bot::parseCards)),
                parseList(values.get("hands"), ",", Integer::valueOf),
                Integer.parseInt(values.get("stock")),
                Integer.parseInt(values.get("idle")));
    }

    public static void main(String[] args) throws IOException {
        Game game = null;
        Position position = null;
        List<String> legal = List.of();

        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            var words = List.of(line.strip().split(" "));
            var rest = words.subList(1, words.size());
            switch (words.get(0)) {
                case "grabuge" -> {
                    System.out.println("id name mine");
                    System.out.println("option name Stack type spin default 0 min 0 max 20");
                    System.out.println("grabugeok 1");
                }
                case "setoption" -> {
                    var values = pairs(rest);
                    if (values.get("name").equals("Stack")) {
                        stack = Integer.parseInt(values.get("value"));
                    }
                }
                case "newgame" -> game = parseGame(pairs(rest));
                case "isready" -> System.out.println("readyok");
                case "position" -> position = parsePosition(pairs(rest));
                case "legal" -> legal = rest;
                case "go" -> {
                    if (legal.isEmpty() || position == null) {
                        var missing = legal.isEmpty() ? "legal" : "position";
                        System.err.println("no \"" + missing + "\" line came before \"go\"");
                        continue;
                    }
                    var values = pairs(rest);
                    var moves = choose(game, position, legal, Long.parseLong(values.get("time")));
                    System.out.println("bestmove " + values.get("id") + " " + moves);
                    legal = List.of();
                }
                case "quit" -> {
                    return;
                }
                // Any other line may be ignored. "seen" tells every move, if you want a memory.
                default -> {}
            }
            System.out.flush();
        }
    }
}
