<!-- Made up for the examples, and model-labelled. It is far too small to learn anything from. -->
<ISRLSPANS>
  <implicit role="arg0|loan.01" recoverable="True" sentence="1" predstart="5" predend="5">
    <candidate sentence="1" start="0" end="1"/>
  </implicit>
  <implicit role="arg2|loan.01" recoverable="True" sentence="1" predstart="5" predend="5">
    <candidate sentence="0" start="0" end="0"/>
    <candidate sentence="3" start="0" end="0"/>
  </implicit>
  <implicit role="arg0|deliver.01" recoverable="False" sentence="2" predstart="3" predend="3"/>
  <implicit role="arg2|deliver.01" recoverable="True" sentence="2" predstart="3" predend="3">
    <candidate sentence="0" start="0" end="0"/>
    <candidate sentence="3" start="0" end="0"/>
  </implicit>
  <implicit role="arg1|plant.01" recoverable="False" sentence="3" predstart="1" predend="1"/>
  <implicit role="arg2|wait.01" recoverable="False" sentence="3" predstart="3" predend="3"/>
</ISRLSPANS>
