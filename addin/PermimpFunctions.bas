Attribute VB_Name = "PermimpFunctions"
Option Explicit

Public Function PERMIMP(data, target, Optional features, Optional model, Optional scoring, _
        Optional repeats, Optional test_size, Optional seed, Optional options)
    PERMIMP = PythonAnswer("PERMIMP", _
        data, target, features, model, scoring, repeats, test_size, seed, options)
End Function

Public Function PERMIMP_METRICS(data, target, Optional features, Optional model, Optional scoring, _
        Optional repeats, Optional test_size, Optional seed, Optional options)
    PERMIMP_METRICS = PythonAnswer("PERMIMP_METRICS", _
        data, target, features, model, scoring, repeats, test_size, seed, options)
End Function

Public Function PERMIMP_SUMMARY(data, target, Optional features, Optional model, Optional scoring, _
        Optional repeats, Optional test_size, Optional seed, Optional options)
    PERMIMP_SUMMARY = PythonAnswer("PERMIMP_SUMMARY", _
        data, target, features, model, scoring, repeats, test_size, seed, options)
End Function

Private Function PythonAnswer(ByVal caption As String, data, target, Optional features, _
        Optional model, Optional scoring, Optional repeats, Optional test_size, Optional seed, _
        Optional options)
    Dim xlw As PermimpXlwings
    Set xlw = New PermimpXlwings
    On Error GoTo failed
    #If Mac Then
        PythonAnswer = xlw.GetConfig("WINDOWS_ONLY")
    #Else
        ' The Function Wizard disables this control, and would fit a model at every keystroke.
        If Not Application.CommandBars("Standard").Controls(1).Enabled Then Exit Function
        PythonAnswer = xlw.XLPy().CallUDF("permimp.excel.functions", "call", _
            Array(caption, xlw.GetConfig("LANGUAGE"), _
                data, target, features, model, scoring, repeats, test_size, seed, options), _
            ThisWorkbook, Application.Caller)
    #End If
    Exit Function
failed:
    PythonAnswer = "permimp: " & Err.Description
End Function
