import edu.cmu.tetrad.data.*;
import edu.cmu.tetrad.graph.*;
import edu.cmu.tetrad.search.Boss;
import edu.cmu.tetrad.search.PermutationSearch;
import edu.cmu.tetrad.search.score.*;
import java.nio.*;
import java.nio.file.*;
import java.util.*;

/** Tetrad's BOSS, for peers.py. It reads and writes the same lines as tabu.R. */
public class TetradBoss {
    static final double PENALTY = 2; // as FLOP's

    public static void main(String[] arguments) throws Exception {
        var answers = System.out;
        System.setOut(System.err); // Tetrad logs there
        for (var input = new Scanner(System.in); input.hasNextLine(); ) {
            DataSet table = read(input.nextLine().split("\t"));
            long start = System.nanoTime();
            Graph found = new PermutationSearch(new Boss(score(table))).search();
            var answer = new StringJoiner("\t").add("" + (System.nanoTime() - start) / 1e9);
            found.getEdges().forEach(edge -> answer.add(edge.toString()));
            answers.println(answer);
        }
    }

    static Score score(DataSet table) {
        if (table.isDiscrete()) return new BdeuScore(table);
        if (table.isContinuous()) return new SemBicScore(table, PENALTY, true);
        var mixed = new DegenerateGaussianScore(table, true, 0);
        mixed.setPenaltyDiscount(PENALTY);
        return mixed;
    }

    static DataSet read(String[] words) throws Exception {
        List<Node> columns = new ArrayList<>();
        for (int at = 1; at < words.length; at++) {
            int levels = Integer.parseInt(words[at]);
            String name = "X" + (at - 1);
            columns.add(levels > 0 ? new DiscreteVariable(name, levels) : new ContinuousVariable(name));
        }
        var bytes = ByteBuffer.wrap(Files.readAllBytes(Path.of(words[0])));
        DoubleBuffer cells = bytes.order(ByteOrder.nativeOrder()).asDoubleBuffer();
        int rows = cells.remaining() / columns.size();
        var table = new BoxDataSet(new MixedDataBox(columns, rows), columns);
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns.size(); column++) {
                if (columns.get(column) instanceof DiscreteVariable) table.setInt(row, column, (int) cells.get());
                else table.setDouble(row, column, cells.get());
            }
        }
        return table;
    }
}
