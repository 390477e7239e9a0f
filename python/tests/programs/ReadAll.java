import java.util.Arrays;
import ucar.nc2.NetcdfFile;
import ucar.nc2.NetcdfFiles;
import ucar.nc2.Variable;

/** Prints a line for each variable of each file: a hash of its values as netCDF-Java reads them, or "unreadable". */
public class ReadAll {
    public static void main(String[] paths) {
        for (String path : paths) {
            try (NetcdfFile file = NetcdfFiles.open(path)) {
                for (Variable variable : file.getVariables()) {
                    System.out.println(path + "\t" + variable.getFullName() + "\t" + hash(variable));
                }
            } catch (Exception | AssertionError error) {
                System.out.println(path + "\t\tcannot be opened");
            }
        }
    }

    private static String hash(Variable variable) {
        try {
            ucar.ma2.Array values = variable.read();
            if (!variable.getDataType().isNumeric() || variable.isVariableLength()) {
                return values.getSize() + " values";
            }
            return Integer.toString(Arrays.deepHashCode(new Object[] {values.copyTo1DJavaArray()}));
        } catch (Exception | AssertionError | OutOfMemoryError error) {
            return "unreadable";
        }
    }
}
